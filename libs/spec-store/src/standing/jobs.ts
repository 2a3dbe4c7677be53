import { access, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errnoOf } from '../error';
import { replaceFile } from '../evidence/files';

/**
 * `passed` and `kept` wait for the owner: the first with work that passed, the second without. A
 * `reverting` job is only a pull request, which takes back its spec's merge.
 */
export type JobState =
  'queued' | 'running' | 'passed' | 'kept' | 'merging' | 'undoing' | 'reverting' | 'discarding';

/** Its spec is still done, though the branch may have lost its work already. */
export const isUndoing = (job: JobRecord | undefined): boolean => job?.state === 'undoing';

/**
 * Why a job does not move. A `paused` one goes on by itself at `until`, in
 * ISO 8601. The `reason` of a `parked` one is its question to the owner.
 */
export type JobWait =
  { stage: 'paused'; reason: string; until: string } | { stage: 'parked'; reason: string };

/** A job's pull request. On a remote with no forge, it is only a branch and has no `number`. */
export interface PullRecord {
  state: 'open' | 'closed' | 'merged';
  url: string;
  number?: number;
  draft: boolean;
  /** The result that was last pushed to it. */
  result: string;
  /** Its branch's commit. */
  head: string;
  /** Whether somebody else has pushed commits that the result lacks. */
  hasOthersCommits: boolean;
  hasConflict: boolean;
  ci: 'none' | 'pending' | 'passed' | 'failed';
  /** How often its red CI has gone to the developer. */
  mends: number;
  /** Whether the owner has asked for its merge, which waits for those beneath it or for CI. */
  isToBeMerged?: boolean;
  /** Why Citadel cannot follow it at the moment. */
  trouble?: string;
}

/** What a queue knows of a job, from its order until its work is merged or discarded. */
export interface JobRecord {
  specId: string;
  state: JobState;
  /** The branch that it starts from and merges into. */
  branch?: string;
  /** When its latest attempt began, in ISO 8601. */
  startedAt?: string;
  /** Set once it has started: the `specDigest` of the text it worked on, and its own branch. */
  work?: { digest: string; branch?: string };
  /** Why the branch refused its last merge. */
  obstacle?: 'conflict' | 'checks-failed';
  wait?: JobWait;
  /** Specs beyond its `after` that it was moved onto, since their results conflict with its own. */
  alsoAfter?: string[];
  /** Whether the queue is moving its result over, or the owner has stopped that. */
  move?: 'ordered' | 'stopped';
  /** When the plan that it runs in began, in ISO 8601. That tells one plan from the next. */
  plan?: string;
  /** The remote that its result can be pushed to. */
  remote?: string;
  pull?: PullRecord;
}

const jobsFile = (stateDir: string) => join(stateDir, 'jobs.json');

/** Publishes a queue's jobs, in its order. Like `writeEvidence`, it makes no folder above `stateDir`. */
export const writeJobs = (stateDir: string, jobs: readonly JobRecord[]): Promise<void> =>
  publish(jobsFile(stateDir), { jobs });

/** An account whose work waits for a limit or an outage to end. */
export interface PauseRecord {
  account: string;
  /** Set if it holds only for the models whose names contain one of these. */
  models?: string[];
  reason: string;
  /** In ISO 8601. Once that has passed, the record means nothing. */
  until: string;
}

/** Publishes the pauses beside the jobs, as `pauses.json`. */
export const writePauses = (stateDir: string, pauses: readonly PauseRecord[]): Promise<void> =>
  publish(join(stateDir, 'pauses.json'), { pauses });

/** The content of `runners.json`: the machines that take checks, and the Redis that they come through. */
export interface RunnersRecord {
  redis: 'connected' | 'unreachable';
  runners: { name: string; places: number; busy: number }[];
}

async function publish(file: string, content: object): Promise<void> {
  await access(dirname(dirname(file)));
  await replaceFile(file, `${JSON.stringify({ version: 1, ...content }, null, 2)}\n`);
}

/** Resolves to `undefined` where no queue has published its jobs. */
export async function readJobs(stateDir: string): Promise<JobRecord[] | undefined> {
  const file = jobsFile(stateDir);
  try {
    const { jobs } = JSON.parse(await readFile(file, 'utf8')) as { jobs?: JobRecord[] };
    if (!Array.isArray(jobs)) throw new Error('it holds no list of jobs');
    return jobs;
  } catch (cause) {
    if (errnoOf(cause) === 'ENOENT') return undefined;
    throw new Error(`${file} cannot be read: ${(cause as Error).message}`, { cause });
  }
}
