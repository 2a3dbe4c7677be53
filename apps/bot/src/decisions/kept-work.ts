import {
  hasResult,
  resultDigest,
  type Ending,
  type JobRecord,
  type JobState,
  type SpecFacts,
} from '@citadel/spec-store';

/** A step is under way or waits its turn, so no other can begin. */
export interface Busy {
  outcome: 'busy';
  state: JobState;
}

export type NoKeptWork =
  | Busy
  | { outcome: 'no-work'; ended?: Ending['how'] }
  /** The work is no longer what the owner was shown. */
  | { outcome: 'work-changed' };

export function whyBusy(job: JobRecord | undefined): Busy | undefined {
  const state = job?.state;
  return state && !hasResult(job) ? { outcome: 'busy', state } : undefined;
}

/** Why there is no work to merge, change or discard, if there is none. `seen` is a `resultDigest`. */
export function whyNoKeptWork({ job, evidence }: SpecFacts, seen?: string): NoKeptWork | undefined {
  const busy = whyBusy(job);
  if (busy) return busy;
  if (!job?.work) return { outcome: 'no-work', ended: evidence?.ending?.how };
  const hasChanged = seen !== undefined && evidence && seen !== resultDigest(evidence);
  return hasChanged ? { outcome: 'work-changed' } : undefined;
}
