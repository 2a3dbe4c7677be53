import type { Sums } from '@citadel/jsonl-logger';
import type { RunOptions } from '@citadel/worker-runner';
import type { Database } from '../../home/database';
import { StoredValue } from '../../home/stored-value';
import type { Project } from '../../projects/project';
import { toRich } from '../../text/rich';
import { dollars, today, total } from '../../text/units';
import type { AskOutcome, AskOwner } from './asks';

/** Whose budgets count: the day's, and in a job also its spec's. */
interface Spender {
  db: Database;
  project: Project;
  specId?: string;
}

export interface Budget {
  of: 'day' | 'spec';
  /** The day, or the spec's id. */
  key: string;
  amount: number;
  spent: number;
  /** The part of `spent` that stands for tokens. */
  estimated?: number;
}

const NAMES = { day: "today's budget", spec: "this spec's budget" };

/**
 * The next run's check of its budgets, if it has any. It reads the ledger, so runs side by side share
 * them. One that is spent pauses the work until `getsMore` has raised it, or else aborts `stop`.
 */
export async function allowance(
  spender: Spender,
  getsMore: (budget: Budget) => Promise<boolean>,
  stop: AbortController,
): Promise<RunOptions['withinBudget']> {
  const left = (budget: Budget) =>
    Math.max(budget.amount, ceilingOf(spender, budget).get() ?? 0) - budget.spent;
  for (;;) {
    const [tightest] = (await budgets(spender)).sort((a, b) => left(a) - left(b));
    if (!tightest) return undefined;
    if (left(tightest) > 0)
      return async () => (await budgets(spender)).every((budget) => left(budget) > 0);
    if (!(await getsMore(tightest))) {
      stop.abort();
      return undefined;
    }
  }
}

export function spentOf({ spent, estimated }: Budget): string {
  const part = estimated ? `, of which ${dollars(estimated)} is an estimate from tokens` : '';
  return `${dollars(spent)} spent${part}`;
}

/** Asks for the same amount again. If the owner grants it, raises the budget and says so. */
export async function askForMore(
  spender: Spender,
  ask: AskOwner,
  budget: Budget,
  signal: AbortSignal,
): Promise<boolean> {
  const isGranted = (answer: AskOutcome) => 'value' in answer && answer.value === 'more';
  const answer = await ask({
    text: toRich(`💰 Paused: ${NAMES[budget.of]} is used up, with ${spentOf(budget)}.`),
    choices: [
      [
        { label: `Allow ${dollars(budget.amount)} more`, value: 'more', style: 'success' },
        { label: 'Stop', value: 'stop', style: 'danger' },
      ],
    ],
    // The day's budget holds up all work, so no plan gets as far as a summary that would ring.
    silent: budget.of === 'day' ? false : undefined,
    signal,
    closing: (given) => (isGranted(given) ? '▶️ Going on.' : 'Stopped.'),
  });
  if (!isGranted(answer)) return false;
  const ceiling = ceilingOf(spender, budget);
  // Another job may have been granted more while this one waited.
  ceiling.set(Math.max(budget.spent + budget.amount, ceiling.get() ?? 0));
  return true;
}

const ceilingOf = ({ db, project }: Spender, { key }: Budget) =>
  new StoredValue<number>(db, 'budget', project.dir, key);

async function budgets({ project, specId }: Spender): Promise<Budget[]> {
  const { spec, day } = project.settings.budgetUsd;
  if (!day && !(spec && specId)) return [];
  const totals = await project.ledger.totals();
  const budget = (of: Budget['of'], key: string, amount: number): Budget => {
    const from = (sums?: Pick<Sums, 'byDay' | 'bySpec'>) =>
      of === 'day' ? total(sums?.byDay[key]) : (sums?.bySpec[key] ?? 0);
    const estimated = from(totals.estimatedUsd);
    return { of, key, amount, spent: from(totals) + estimated, estimated };
  };
  return [
    ...(day ? [budget('day', today(), day)] : []),
    ...(spec && specId ? [budget('spec', specId, spec)] : []),
  ];
}
