import { basename } from 'node:path';
import { jobBranch, type CutShort, type JobOrder, type MergeRequest } from '@citadel/job';
import type { Worker } from '@citadel/registry';
import { specDigest, type JobRecord, type JobWait } from '@citadel/spec-store';
import type { PermissionRequest } from '@citadel/worker-runner';
import type { LeftOut } from '../cards/merge-cards';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { RunInput } from '../workers/input/input';
import { pullRecordOf, type Following } from './pull';
import { STATES, type State } from './states';
import type { JobAnswer, JobAsk } from './wishes';

/** What the bot keeps of a job, from its order until its work is merged or discarded. */
export type QueuedJob = Readonly<JobRow>;

interface JobRow
  extends
    Following,
    Pick<JobRecord, 'specId' | 'state' | 'branch' | 'obstacle' | 'alsoAfter' | 'move' | 'remote'> {
  project: string;
  /** Of the text that was approved. */
  digest: string;
  place: Place;
  note?: string;
  /** The changes that the owner asks for. */
  input?: RunInput;
  /** The obstacle that it had before, and has again if `input` is a mere question. */
  lastObstacle?: JobRecord['obstacle'];
  /** The owner's last words to its card, if their run came to nothing. */
  failedInput?: RunInput;
  catchUp?: boolean;
  /** What CI has said of its pull request, until the developer has dealt with it. */
  ciFailure?: string;
  /** For this order, in place of what the developer's entry says. */
  stronger?: Partial<Pick<Worker, 'model' | 'effort'>>;
  /** Set once it has started. */
  order?: JobOrder;
  startedAt?: number;
  /** The worker whose run has begun and not ended. */
  atWork?: string;
  /** What that run had cost when it was last asked. */
  reading?: CutShort['reading'];
  /** Set while its run waits for an account. */
  pause?: JobWait;
  /** Whether the latest attempt may resume by itself, and if not, why. */
  afterCrash?: 'resume' | 'was-allowed' | 'was-stopped';
  /** Where it stood at its last crash, and how often it has been resumed from there. */
  stall?: { at: string; resumes: number };
  ask?: JobAsk;
  answers?: JobAnswer[];
  /** The last request that was denied for want of an answer. */
  unanswered?: PermissionRequest;
  merge?: MergeRequest;
  /** On the first of several jobs that are merged together: the others, and what was left out. */
  mergeWith?: { specIds: string[]; leftOut: LeftOut[] };
  /** The specs that hold it up, as the owner was last told. */
  toldOf?: string;
}

export type JobChange = Partial<Omit<QueuedJob, 'state'>>;

/** Names a job's entries in the logs, and its progress message. */
export const runIdOf = (job: QueuedJob): string => `job-${job.specId}-${job.startedAt ?? 0}`;

/** A job as it joins the queue for more work. */
export const requeued = (job: Omit<QueuedJob, 'state'>): QueuedJob => ({
  ...job,
  state: 'queued',
  startedAt: undefined,
  obstacle: undefined,
});

/** The part of a job from which its spec's standing follows. */
export function recordOf({
  specId,
  state,
  branch,
  obstacle,
  alsoAfter,
  move,
  order,
  startedAt,
  pause,
  ask,
  remote,
  pull,
  wish,
}: QueuedJob): JobRecord {
  return {
    specId,
    state,
    branch: order?.base?.branch ?? branch,
    startedAt: startedAt === undefined ? undefined : new Date(startedAt).toISOString(),
    work: order && {
      digest: specDigest(order.spec),
      branch: order.base && jobBranch(basename(order.dir)),
    },
    obstacle,
    alsoAfter,
    move,
    remote,
    pull: pull && { ...pullRecordOf(pull), isToBeMerged: wish?.does === 'merge' },
    wait: ask && state === 'kept' ? { stage: 'parked', reason: ask.gist } : pause,
  };
}

/** Drops what belonged to the state that a job has just left. */
function withoutStale(job: QueuedJob): QueuedJob {
  const ask = job.state === 'kept' && job.ask?.phase === 'parked' ? job.ask : undefined;
  const moved = { ...job, ask, pause: undefined };
  if (job.state === 'queued' || job.state === 'running') return moved;
  return { ...moved, stall: undefined, answers: undefined, unanswered: undefined };
}

export class JobStore {
  constructor(
    private readonly db: Database,
    /** Hears the project of each job that changes, perhaps before its transaction ends. */
    private readonly onChange: (project: string) => void,
  ) {}

  get(project: string, specId: string): QueuedJob | undefined {
    const sql = 'SELECT job AS json FROM jobs WHERE project = ? AND spec_id = ?';
    return this.db.values<QueuedJob>(sql, project, specId)[0];
  }

  list(project: string): QueuedJob[] {
    return this.db.values('SELECT job AS json FROM jobs WHERE project = ? ORDER BY rowid', project);
  }

  /** Stores a job in the state that it names, which the table must allow, and gives it back. */
  move(job: QueuedJob): QueuedJob {
    this.#checkMove(job, job.state);
    return this.save(withoutStale(job));
  }

  /** The job is over: merged, discarded, or dropped before it began. */
  remove(job: QueuedJob): void {
    this.#checkMove(job, 'none');
    this.db.run('DELETE FROM jobs WHERE project = ? AND spec_id = ?', job.project, job.specId);
    this.onChange(job.project);
  }

  /** Stores what has become known of a job, in the state that it is in, and gives it back. */
  save(job: QueuedJob): QueuedJob {
    const { pull, wish } = this.get(job.project, job.specId) ?? job;
    return this.#write({ ...job, pull, wish });
  }

  /** Stores news of a job's pull request, whatever the job is doing. One that is over takes none. */
  follow({ project, specId }: Pick<QueuedJob, 'project' | 'specId'>, news: Following): void {
    const job = this.get(project, specId);
    if (job) this.#write({ ...job, ...news });
  }

  #write(job: QueuedJob): QueuedJob {
    const sql = `INSERT INTO jobs VALUES (?, ?, ?)
                 ON CONFLICT (project, spec_id) DO UPDATE SET job = excluded.job`;
    this.db.run(sql, job.project, job.specId, JSON.stringify(job));
    this.onChange(job.project);
    return job;
  }

  #checkMove({ project, specId }: QueuedJob, to: State): void {
    const from = this.get(project, specId)?.state ?? 'none';
    if (!STATES[from].to.includes(to)) {
      throw new Error(`The job of ${specId} cannot go from ${from} to ${to}.`);
    }
  }
}
