import { some } from '@citadel/plain-text';
import type { Evidence } from '../evidence/evidence';
import { isReadyToMerge, whyNotReady } from '../evidence/readiness';
import { waitsFor } from '../rules/after';
import { specDigest } from '../rules/digest';
import type { Spec } from '../spec';
import type { JobRecord } from './jobs';
import { STAGES, type Need, type Stage, type Step } from './stages';

/** All that is stored about one spec. */
export interface SpecFacts {
  spec: Spec;
  /** The whole queue, for its `after`. */
  specs: readonly Spec[];
  job?: JobRecord;
  evidence?: Evidence;
}

/** Where a spec stands, and what can be done next. */
export interface Standing {
  stage: Stage;
  title: string;
  /** One line on why the result that waits is not ready to merge, or on what a job waits for. */
  reason?: string;
  /** The likeliest first. */
  next: Step[];
  needs?: Need;
  /** The specs in its `after` that are not done. */
  waitsFor: string[];
  /** Work is kept that cannot be merged: the spec's text has changed, or it is no longer approved. */
  outdatedWork?: 'revised' | 'withdrawn';
}

/** The one rule behind a card, `/status` and the dashboard. */
export function standingOf(facts: SpecFacts): Standing {
  const { spec, specs, job, evidence } = facts;
  const open = waitsFor(spec, specs);
  const outdatedWork = job && whyOutdated(spec, job);
  const stage = job && !outdatedWork ? stageOfJob(job, evidence, open) : stageOfSpec(facts);
  const { title, needs, next } = STAGES[stage];
  const possible = next.filter((step) => step !== 'merge-anyway' || evidence?.commit);
  if (outdatedWork) possible.push('discard');
  if (stage === 'doubtful' && evidence?.review?.outcome !== 'reviewed') possible.unshift('review');
  const reason =
    hasResult(job) && !outdatedWork ? reasonFor(stage, evidence, open) : job?.wait?.reason;
  return { stage, title, reason, next: possible, needs, waitsFor: open, outdatedWork };
}

/** Whether a job has ended, with work that waits for the owner. */
export function hasResult<Job extends Pick<JobRecord, 'state'>>(
  job: Job | undefined,
): job is Job & { state: 'passed' | 'kept' } {
  return job?.state === 'passed' || job?.state === 'kept';
}

/** What an attempt's evidence says by itself, whatever has become of its spec and its branch. */
export function stageOfResult(evidence: Evidence): Stage {
  if (evidence.outcome !== 'passed') return evidence.outcome;
  return isReadyToMerge(evidence) ? 'ready' : 'doubtful';
}

/** Tells one result of a spec from the next, also where there is no commit. */
export const resultDigest = ({ startedAt, commit }: Evidence): string => commit ?? startedAt;

function reasonFor(stage: Stage, evidence: Evidence | undefined, open: string[]) {
  if (stage === 'base-undone') return `It needs ${some(open, 5)} to be merged again.`;
  if (stage === 'conflict') return 'The branch has changed in the same places.';
  if (stage === 'fails-combined') return 'The checks fail with the branch as it has moved.';
  return evidence && whyNotReady(evidence);
}

function whyOutdated(spec: Spec, job: JobRecord): Standing['outdatedWork'] {
  if (!hasResult(job)) return undefined;
  const isHeldForMerge = spec.status === 'executing' && job.state === 'passed';
  if (spec.status !== 'approved' && !isHeldForMerge) return 'withdrawn';
  return job.work?.digest === specDigest(spec) ? undefined : 'revised';
}

function stageOfJob(job: JobRecord, evidence: Evidence | undefined, open: string[]): Stage {
  if (job.state !== 'passed' && job.state !== 'kept') return job.wait?.stage ?? job.state;
  // The attempt ended with no record of how.
  if (!evidence || evidence.outcome === 'running') return 'interrupted';
  if (evidence.outcome !== 'passed') return evidence.outcome;
  if (open.length > 0) return 'base-undone';
  if (job.obstacle) return job.obstacle === 'conflict' ? 'conflict' : 'fails-combined';
  return stageOfResult(evidence);
}

function stageOfSpec({ spec, evidence }: SpecFacts): Stage {
  const how = evidence?.revision === spec.revision ? evidence.ending?.how : undefined;
  const isMerge = how === 'merged' || how === 'merged-anyway';
  return how && spec.status === (isMerge ? 'done' : 'approved') ? how : spec.status;
}
