import type { RunOptions } from '@citadel/worker-runner';
import type { Database } from '../../home/database';
import { StoredValue } from '../../home/stored-value';
import type { Project } from '../../projects/project';
import { toRich } from '../../text/rich';
import { dollars, today, total } from '../../text/units';
import type { AskOwner } from './asks';

/** Whose budgets count: the day's, and in a job also its spec's. */
interface Spender {
  db: Database;
  project: Project;
  specId?: string;
}

/**
 * The next run's check of its budgets, if it has any. It reads the ledger, so runs side by side share
 * them. One that is spent pauses the work until the owner grants the same amount again, or stops it
 * through `stop`.
 */
export async function allowance(
  spender: Spender,
  ask: AskOwner,
  stop: AbortController,
): Promise<RunOptions['withinBudget']> {
  for (;;) {
    const [tightest] = (await budgets(spender)).sort((a, b) => a.left - b.left);
    if (!tightest) return undefined;
    if (tightest.left > 0)
      return async () => (await budgets(spender)).every(({ left }) => left > 0);
    const { name, amount, spent, ceiling } = tightest;
    const answer = await ask({
      text: toRich(`💰 Paused: ${name} is used up, with ${dollars(spent)} spent.`),
      choices: [
        [
          { label: `Allow ${dollars(amount)} more`, value: 'more', style: 'success' },
          { label: 'Stop', value: 'stop', style: 'danger' },
        ],
      ],
      signal: stop.signal,
      closing: (given) =>
        'value' in given && given.value === 'more' ? '▶️ Going on.' : 'Stopped.',
    });
    if (!('value' in answer) || answer.value !== 'more') {
      stop.abort();
      return undefined;
    }
    // Another job may have been granted more while this one waited.
    ceiling.set(Math.max(spent + amount, ceiling.get() ?? 0));
  }
}

async function budgets({ db, project, specId }: Spender) {
  const { spec, day } = project.settings.budgetUsd;
  if (!day && !(spec && specId)) return [];
  const { byDay, bySpec } = await project.ledger.totals();
  const budget = (name: string, amount: number, spent: number, key: string) => {
    const ceiling = new StoredValue<number>(db, 'budget', project.dir, key);
    return { name, amount, spent, ceiling, left: Math.max(amount, ceiling.get() ?? 0) - spent };
  };
  const spentToday = total(byDay[today()]);
  return [
    ...(day ? [budget("today's budget", day, spentToday, today())] : []),
    ...(spec && specId ? [budget("this spec's budget", spec, bySpec[specId] ?? 0, specId)] : []),
  ];
}
