import { findCycle, standingOf, type SpecFacts } from '@citadel/spec-store';
import { whyBusy, type Busy } from './kept-work';

export type RunDecision = { outcome: 'run' } | NoRun;
export type NoRun =
  | Busy
  | { outcome: 'awaits-merge' | 'not-approved' | 'cycle' }
  | { outcome: 'other-branch'; branch: string };

/** `hasNews` says that the order brings something to work on: a request, or the branch's commits. */
export function decideRun(
  facts: SpecFacts,
  { hasNews = false, on }: { hasNews?: boolean; on?: string } = {},
): RunDecision {
  const { spec, specs, job } = facts;
  const busy = whyBusy(job);
  if (busy) return busy;
  if (on && job?.branch && job.branch !== on)
    return { outcome: 'other-branch', branch: job.branch };
  if (job?.state === 'passed' && spec.status === 'executing') {
    const hasStepLeft = standingOf(facts).next.some((step) => step === 'review' || step === 'run');
    if (!hasNews && !hasStepLeft) return { outcome: 'awaits-merge' };
  } else if (spec.status !== 'approved') return { outcome: 'not-approved' };
  return { outcome: findCycle(spec, specs) ? 'cycle' : 'run' };
}

/**
 * Sorts approved specs for `/run all`. Work that the owner has thrown out runs again only by name,
 * and a parked job goes on with its answer.
 */
export function chooseForRunAll(approved: SpecFacts[]): {
  run: SpecFacts[];
  thrownOut: SpecFacts[];
} {
  const idle = approved.filter(
    (facts) => !whyBusy(facts.job) && standingOf(facts).stage !== 'parked',
  );
  const isThrownOut = (facts: SpecFacts) =>
    ['discarded', 'undone', 'pull-closed'].includes(standingOf(facts).stage);
  return { run: idle.filter((facts) => !isThrownOut(facts)), thrownOut: idle.filter(isThrownOut) };
}

/** What a routine starts. Work that failed, was stopped or waits for Resume is the owner's to take up. */
export const chooseForRoutine = (approved: SpecFacts[]): SpecFacts[] =>
  approved.filter((facts) => standingOf(facts).stage === 'approved');
