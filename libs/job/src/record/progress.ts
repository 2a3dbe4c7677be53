import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import type { Evidence, JobOutcome } from '@citadel/spec-store';
import writeFile from 'write-file-atomic';
import type { CommandRun } from '../checks/commands';
import type { Commands } from '../checks/infer';
import { JobError } from '../error';
import { type Byproducts, NO_BYPRODUCTS } from '../git/byproducts';
import type { JobOrder } from '../order/order';

/** How far a job has come: what only it needs, to go on from any step. It is stored as `job.json`. */
export interface Progress {
  /**
   * `prepared`: the work copy is whole, and set up. `accepted`: so was `finish_spec`, and the
   * result no longer follows the work copy.
   */
  phase: 'new' | 'prepared' | 'accepted';
  /** Which text of the spec the developer's thread holds. */
  briefing: 'none' | 'outdated' | 'current';
  /** The order's, until the job is moved over or catches up with its branch. */
  base?: Evidence['base'];
  /** The commit that the work copy starts from. */
  start?: string;
  /** For the base. */
  inferred?: Commands;
  byproducts: Byproducts;
  /** The checks' runs on the base. */
  before: CommandRun[];
  /** Files that the developer wrote with an editing tool, from the top of the work copy. */
  edited: string[];
  /** What has been brought into the work since the developer last saw it. */
  broughtIn: ('base' | 'owner-commits' | 'others-commits')[];
  /** Files in which that left conflict markers. */
  conflicts: string[];
  /** A hash of the owner's last message, which comes again when a job is resumed. */
  request?: string;
  /** What the work has gone back for since the owner's last request. Each is asked for once. */
  sentBackFor?: ('proof' | 'review')[];
  /** The unmet criteria and blockers of the latest review, which outlast the result that it judged. */
  objections?: string[];
  /** What else that review said. */
  remarks?: string[];
  /** While work that passed its checks is back with the developer: the result if none better comes. */
  fallback?: Fallback;
  /** While a result that had passed is moved over with no developer: the review that it keeps. */
  carried?: Pick<Evidence, 'review'>;
  /** While a message of the owner's is with the developer: the result if nothing changes. */
  lastResult?: LastResult;
  /** How far the developer's calls of `finish_spec` had come in a round that was cut short. */
  handIn?: HandIn;
}

export interface LastResult extends Pick<Progress, 'phase' | 'request' | 'sentBackFor'> {
  evidence: Evidence & { outcome: JobOutcome };
  /** Whether the owner holds a card for it. Words to a card that lead to no change amend nothing. */
  isShown?: boolean;
}

export interface HandIn {
  triesLeft: number;
  askedAboutOldFailures: boolean;
  /** Set while a call with "done" is being judged. */
  summary?: string;
  /** Set once the round is decided against the work. */
  verdict?: { outcome: JobOutcome; reason?: string };
}

export type Fallback = Pick<
  Evidence,
  'commit' | 'summary' | 'rounds' | 'changes' | 'plan' | 'checks' | 'proof' | 'review'
>;

export const progressFile = (order: JobOrder) => join(order.dir, 'job.json');

export function newProgress({ base }: JobOrder): Progress {
  return {
    phase: 'new',
    briefing: 'none',
    base,
    start: base?.commit,
    byproducts: NO_BYPRODUCTS,
    before: [],
    edited: [],
    broughtIn: [],
    conflicts: [],
  };
}

/** The progress of a job whose work copy is to be made anew, from the commit `start`. */
export function startingOverFrom(start: string): Partial<Progress> {
  return { phase: 'new', start, byproducts: NO_BYPRODUCTS, before: [], edited: [] };
}

/** Resolves to `undefined` if the order's folder holds no job. */
export async function readProgress(order: JobOrder): Promise<Progress | undefined> {
  const file = progressFile(order);
  try {
    const stored = JSON.parse(await readFile(file, 'utf8')) as Progress | FirstProgress;
    return 'phase' in stored ? stored : migrate(stored);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    const message = `${file} cannot be read: ${messageOf(cause)}. Mend it, or discard the job.`;
    throw new JobError('storage-failed', message, { cause });
  }
}

export async function writeProgress(order: JobOrder, progress: Progress): Promise<void> {
  await mkdir(order.dir, { recursive: true, mode: 0o700 });
  await writeFile(progressFile(order), JSON.stringify(progress), { mode: 0o600 });
}

/** As version 0.1.0 stored it. */
interface FirstProgress extends Pick<
  Progress,
  'base' | 'start' | 'inferred' | 'before' | 'conflicts'
> {
  prepared: boolean;
  accepted: boolean;
  briefed: boolean;
  litter: Omit<Byproducts, 'sourceLike'>;
}

function migrate({ prepared, accepted, briefed, litter, ...same }: FirstProgress): Progress {
  const { made, changed, ignored } = litter;
  return {
    ...same,
    // These failures came without their tests, and so are run again.
    before: same.before.filter(({ run }) => run.result === 'passed'),
    phase: accepted ? 'accepted' : prepared ? 'prepared' : 'new',
    briefing: briefed ? 'current' : 'none',
    byproducts: { made, changed, ignored, sourceLike: [...made, ...ignored] },
    edited: [],
    broughtIn: [],
  };
}
