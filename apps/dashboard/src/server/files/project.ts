import { join } from 'node:path';
import { openLedger, openLogs } from '@citadel/jsonl-logger';
import { fingerprint } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { ProjectEntry } from '@citadel/registry';
import type { ProjectView } from '../../api';
import { Activity } from './activity';
import { Board } from './board';
import { Team } from './team';

export const projectId = ({ name, dir, stateDir }: ProjectEntry): string =>
  fingerprint([name, dir, stateDir]);

/** One project's files, read when they are asked for. */
export class Project {
  readonly id;
  readonly name;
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
    const activity = this.botStopped() ? undefined : logged;
    const board = await this.board.read().catch(note);
    const costs = await this.ledger.totals().catch(note);
    const today = Object.values(costs?.byDay[new Date().toISOString().slice(0, 10)] ?? {});
    return {
      id: this.id,
      name: this.name,
      workers,
      activeRole,
      runs: activity?.runs ?? [],
      waits: activity?.waits ?? [],
      specsVersion: board?.version ?? '',
      specsWaiting: board?.specs.filter((spec) => spec.waitsFor).length ?? 0,
      cost: { todayUsd: today.reduce((sum, usd) => sum + usd, 0), totalUsd: costs?.totalUsd ?? 0 },
      problems: [...problems, ...(board?.problems ?? [])],
    };
  }

  close(): void {
    for (const part of [this.logs, this.ledger, this.board]) part.close();
  }
}
