import { join } from 'node:path';
import type { BotStatus, WaitingCard } from '@citadel/bot-status';
import { openLedger, openLogs, type CostTotals, type Sums } from '@citadel/jsonl-logger';
import { fingerprint } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { ProjectEntry } from '@citadel/registry';
import type { OpenWait, ProjectView, WorkerState } from '../../api';
import { Activity } from './activity';
import { Board } from './board';
import { readPublished } from './published';
import { Team } from './team';

export const projectId = ({ name, dir, stateDir }: ProjectEntry): string =>
  fingerprint([name, dir, stateDir]);

/** One project's files, read when they are asked for. */
export class Project {
  readonly id;
  readonly name;
  readonly dir;
  readonly stateDir;
  readonly logs;
  readonly ledger;
  readonly board;
  readonly #team;
  readonly #activity;

  constructor(
    entry: ProjectEntry,
    builtinDir: string,
    readonly botStopped: () => boolean,
    onActivity: () => void,
  ) {
    this.id = projectId(entry);
    this.name = entry.name;
    this.dir = entry.dir;
    this.stateDir = entry.stateDir;
    this.logs = openLogs(join(entry.stateDir, 'logs'));
    this.ledger = openLedger(join(entry.stateDir, 'costs'));
    this.board = new Board(entry.stateDir, botStopped);
    this.#team = new Team(entry, builtinDir);
    this.#activity = new Activity(this.logs, onActivity);
  }

  /** A part that cannot be read becomes one of the `problems`, and the others are still shown. */
  async view(): Promise<ProjectView> {
    const { workers, activeRole, problems } = this.#team.read();
    const note = (error: unknown) => void problems.push(messageOf(error));
    const logged = await this.#activity.read(workers).catch(note);
    // A crash logs no end, and the bot's next start is the first to make up for that.
    const botStopped = this.botStopped();
    const runs = botStopped ? [] : (logged ?? []);
    const { working, ...published } = readPublished(this.stateDir, botStopped, (problem) =>
      problems.push(problem),
    );
    const waits = published.waiting.filter(({ kind }) => kind === 'ask').map(asWait);
    const board = await this.board.read().catch(note);
    const costs = await this.ledger.totals().catch(note);
    return {
      id: this.id,
      name: this.name,
      workers: workers.map((one) => ({ ...one, state: stateOf(one.id, { runs, waits, working }) })),
      activeRole,
      runs,
      waits,
      ...published,
      specsVersion: board?.version ?? '',
      specsWaiting: board?.specs.filter((spec) => spec.isWaiting).length ?? 0,
      cost: costOf(costs),
      problems: [...problems, ...(board?.problems ?? [])],
    };
  }

  close(): void {
    for (const part of [this.logs, this.ledger, this.board]) part.close();
  }
}

function costOf(costs: CostTotals | undefined): ProjectView['cost'] {
  const today = new Date().toISOString().slice(0, 10);
  const ofToday = (sums?: Pick<Sums, 'byDay'>) =>
    Object.values(sums?.byDay[today] ?? {}).reduce((sum, amount) => sum + amount, 0);
  return {
    today,
    todayUsd: ofToday(costs),
    totalUsd: costs?.totalUsd ?? 0,
    todayTokens: ofToday(costs?.tokens),
    totalTokens: costs?.tokens?.total ?? 0,
  };
}

function asWait({ id, worker = '', specId, since = '', text }: WaitingCard): OpenWait {
  return { waitId: id, worker, specId, since, text };
}

/** The logs count too: they are quicker than the bot's word, and other programs may write them. */
function stateOf(
  id: string,
  { runs, waits, working }: Pick<ProjectView, 'runs' | 'waits'> & Pick<BotStatus, 'working'>,
): WorkerState {
  const isOwn = ({ worker }: { worker: string }) => worker === id;
  if (waits.some(isOwn)) return 'waiting';
  const work = working.filter(isOwn);
  if (work.length > 0) return work.every(({ paused }) => paused) ? 'paused' : 'busy';
  return runs.some(isOwn) ? 'busy' : 'idle';
}
