import type { CutShort, JobOrder, MergeRequest } from '@citadel/job';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { RunInput } from '../workers/input/input';

/** What the bot keeps of a job, from its queueing until its work is merged or discarded. */
export interface QueuedJob {
  project: string;
  specId: string;
  /** Of the text that was approved. */
  digest: string;
  place: Place;
  /**
   * `passed` waits for the merge, with its spec still executing. `kept` did not pass: its spec is
   * approved again, and its work is kept.
   */
  state: 'queued' | 'running' | 'passed' | 'kept' | 'merging' | 'undoing' | 'discarding';
  note?: string;
  /** The changes that the owner asks for. */
  input?: RunInput;
  catchUp?: boolean;
  /** Set once it has started. */
  order?: JobOrder;
  startedAt?: number;
  /** The worker whose run has begun and not ended. */
  atWork?: string;
  /** What that run had cost when it was last asked. */
  reading?: CutShort['reading'];
  merge?: MergeRequest;
}

/** The name under which the bot moves a spec for a job. */
export const BY_BOT = 'citadel';

/** Names a job's entries in the logs, and its progress message. */
export const runIdOf = (job: QueuedJob): string => `job-${job.specId}-${job.startedAt ?? 0}`;

export class JobStore {
  constructor(private readonly db: Database) {}

  get(project: string, specId: string): QueuedJob | undefined {
    const sql = 'SELECT job AS json FROM jobs WHERE project = ? AND spec_id = ?';
    return this.db.values<QueuedJob>(sql, project, specId)[0];
  }

  list(project: string): QueuedJob[] {
    return this.db.values('SELECT job AS json FROM jobs WHERE project = ? ORDER BY rowid', project);
  }

  save(job: QueuedJob, change: Partial<QueuedJob> = {}): void {
    Object.assign(job, change);
    const sql = `INSERT INTO jobs VALUES (?, ?, ?)
                 ON CONFLICT (project, spec_id) DO UPDATE SET job = excluded.job`;
    this.db.run(sql, job.project, job.specId, JSON.stringify(job));
  }

  delete({ project, specId }: QueuedJob): void {
    this.db.run('DELETE FROM jobs WHERE project = ? AND spec_id = ?', project, specId);
  }
}
