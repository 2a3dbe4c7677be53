import {
  byApproval,
  foundationOf,
  goesOnByItself,
  specDigest,
  standingOf,
  type SpecFacts,
} from '@citadel/spec-store';
import { isClaimedByBot } from './states';
import type { QueuedJob } from './store';

export interface Schedule {
  /** In order of approval, as far as there are free places. */
  start: QueuedJob[];
  /** Queued, and no longer approved as they were ordered. */
  drop: QueuedJob[];
  /** Passed, on work that has changed since. They join the queue. */
  move: QueuedJob[];
}

/** Whether what becomes of other jobs can start this one, or move it over. */
export function mayHaveToAct({ state, order, alsoAfter }: QueuedJob): boolean {
  const hasBeneath = Boolean(alsoAfter ?? order?.spec.after ?? order?.base?.stack);
  return state === 'queued' || (state === 'passed' && hasBeneath);
}

/** What the queue does now with its jobs. */
export function schedule(
  jobs: readonly QueuedJob[],
  known: readonly SpecFacts[],
  free: number,
): Schedule {
  const byId = new Map(known.map((facts) => [facts.spec.id, facts]));
  const queued = jobs.filter(({ state }) => state === 'queued');
  const valid = queued.flatMap((job) => {
    const facts = byId.get(job.specId);
    const stands = facts && (facts.spec.status === 'approved' || isClaimedByBot(facts.spec));
    return stands && specDigest(facts.spec) === job.digest ? { job, facts } : [];
  });
  return {
    start: valid
      .filter(({ facts }) => canBuild(facts))
      .sort((a, b) => byApproval(a.facts.spec, b.facts.spec))
      .slice(0, Math.max(free, 0))
      .map(({ job }) => job),
    drop: queued.filter((job) => !valid.some((one) => one.job === job)),
    move: jobs.filter(({ specId }) => {
      const facts = byId.get(specId);
      const hasChanged = facts && standingOf(facts).stage === 'base-changed';
      return hasChanged && goesOnByItself(facts) && canBuild(facts);
    }),
  };
}

/** A merge beneath is waited for, so that the job starts from the branch as that leaves it. */
function canBuild(facts: SpecFacts): boolean {
  const foundation = foundationOf(facts);
  const isMerging = (id: string) => facts.others?.get(id)?.job?.state === 'merging';
  return foundation.state === 'firm' && !foundation.on.some(isMerging);
}
