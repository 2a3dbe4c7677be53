import type { RunFailure, ThreadInfo } from '@citadel/worker-runner';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { RunInput } from '../workers/input/input';
import type { Sent } from '../workers/input/linked-issues';

/** A worker's words, stored before anything is made of them. */
export interface Answer {
  text: string;
  /** Its second try at the invalid spec blocks in `text`. */
  mended?: string;
  /** What was worth keeping from before its last tool call. */
  earlier: string[];
  toolLines: string[];
  threadId?: string;
  /** The issues that its specs may come from. */
  issues?: Sent[];
}

/** Why a run waits for the owner. */
export type Hold =
  | { why: 'old' | 'now-writes' | 'interrupted' }
  | { why: 'max-turns'; turns: number }
  | { why: 'failed'; failure: RunFailure; worked: boolean }
  | { why: 'error'; message: string };

/** One message to a worker, from its arrival to its answer. */
export interface QueuedRun {
  id: string;
  project: string;
  worker: string;
  /** Set for a routine's run. With `asked`, the owner started it and not the clock. */
  routine?: { id: string; asked: boolean };
  /** The `Chat` that `place` and `messageId` belong to. */
  chat?: string;
  place: Place;
  messageId?: number;
  /** When the owner last asked for it. */
  sentAt: number;
  /** Absent for `/new` and `/compact`. */
  input?: RunInput;
  /** `held` waits for a press, and holds up nothing. */
  state: 'queued' | 'running' | 'answered' | 'held' | 'done';
  /** Why it was last held. Version 0.1.0 did not store that. */
  hold?: Hold;
  /** Rises at each hold, so that an older card's buttons die. */
  round: number;
  /** Starts since the owner last asked for it. */
  starts: number;
  /** Start a new thread first. */
  fresh?: boolean;
  compact?: boolean;
  /** While it is queued, the run that is under way may take it in. */
  sendNow?: boolean;
  /** The worker has had the message before, and was cut short. */
  goOn?: 'interrupted' | 'paused';
  /** It waits for its account, so that a restart cuts nothing short. */
  paused?: 'unbegun' | 'midway';
  /** Where its thread stood when it was held. */
  leftAt?: ThreadInfo;
  /** The worker could only read when the owner last asked for it. */
  forReader?: boolean;
  /** Whether the worker could write when it started, or has started a job. */
  writes?: boolean;
  answer?: Answer;
}

/** No worker's id has a dot. */
export const routineThread = (id: string): string => `routine.${id}`;

/** Names the thread that a run is for, and so the queue in which it waits. */
export const threadOf = ({ worker, routine }: QueuedRun): string =>
  routine ? routineThread(routine.id) : worker;

/** The column `worker` holds the name of a run's thread. */
export class RunStore {
  constructor(private readonly db: Database) {}

  /** Says whether the run is new. */
  add(run: QueuedRun): boolean {
    const { id, project, state } = run;
    const sql = `INSERT OR IGNORE INTO runs (id, project, worker, state, updated_at, run)
                 VALUES (?, ?, ?, ?, ?, ?)`;
    return this.db.run(sql, id, project, threadOf(run), state, Date.now(), JSON.stringify(run)) > 0;
  }

  /** Of a run that is done, only the id is kept. */
  save(run: QueuedRun, change: Partial<QueuedRun>): void {
    Object.assign(run, change);
    const json = run.state === 'done' ? null : JSON.stringify(run);
    const sql = 'UPDATE runs SET state = ?, updated_at = ?, run = ? WHERE id = ?';
    this.db.run(sql, run.state, Date.now(), json, run.id);
  }

  get(id: string): QueuedRun | undefined {
    const sql = 'SELECT run AS json FROM runs WHERE id = ? AND run IS NOT NULL';
    return this.db.values<QueuedRun>(sql, id)[0];
  }

  next(project: string, thread: string): QueuedRun | undefined {
    const sql = `SELECT run AS json FROM runs WHERE state IN ('answered', 'queued')
                 AND project = ? AND worker = ? ORDER BY state = 'queued', seq LIMIT 1`;
    return this.db.values<QueuedRun>(sql, project, thread)[0];
  }

  countQueued(project: string, thread: string): number {
    const sql = `SELECT count(*) AS count FROM runs
                 WHERE state = 'queued' AND project = ? AND worker = ?`;
    return this.db.all<{ count: number }>(sql, project, thread)[0]?.count ?? 0;
  }

  list(project: string, state: Exclude<QueuedRun['state'], 'done'>): QueuedRun[] {
    const sql = 'SELECT run AS json FROM runs WHERE state = ? AND project = ? ORDER BY seq';
    return this.db.values(sql, state, project);
  }

  /** A thread's runs that are not done. */
  open(project: string, thread: string): QueuedRun[] {
    const sql = `SELECT run AS json FROM runs
                 WHERE state IN ('queued', 'running', 'answered', 'held')
                 AND project = ? AND worker = ? ORDER BY seq`;
    return this.db.values(sql, project, thread);
  }

  prune(doneBefore: number, heldBefore: number): void {
    const sql = `DELETE FROM runs WHERE state = 'done' AND updated_at < ?
                 OR state = 'held' AND updated_at < ?`;
    this.db.run(sql, doneBefore, heldBefore);
  }
}
