import { blameFor } from '../checks/compare';
import { isSameBase } from '../order/stack';
import { startingOverFrom } from '../record/progress';
import type { JobSoFar, StoredJob, Update } from '../record/stored-job';
import { type Conclusion, conclusionFrom } from './conclusion';
import type { Workplace } from './workplace';

/** How an attempt begins whose only task is to put a result that has passed on another base. */
export function beginningOfMove({ order, progress, evidence }: JobSoFar): Update | undefined {
  const { moveTo, followUp, ciFailure, catchUp, spec } = order;
  const { outcome, commit, base, review, revision } = evidence;
  const hasNews = Boolean(followUp) || Boolean(ciFailure) || catchUp || revision !== spec.revision;
  // Accepted work has passed, also if its attempt was cut before the review had ended.
  const hasPassed = ['passed', 'running', 'interrupted', 'stopped'].includes(outcome);
  if (!moveTo || !base || !commit || hasNews || !hasPassed || progress.phase !== 'accepted') {
    return undefined;
  }
  if (isSameBase(moveTo, base)) return undefined;
  return {
    // From the result and not from the work copy, which may hold a round that came to nothing.
    progress: { ...startingOverFrom(commit), carried: { review } },
    evidence: { outcome: 'running', reason: undefined, landing: undefined },
  };
}

/** Checks a result that has been moved. Gives no conclusion if it needs the developer. */
export async function checkMoved(
  record: StoredJob,
  workplace: Workplace,
  signal: AbortSignal,
): Promise<Conclusion | undefined> {
  const { carried, conflicts } = record.progress;
  if (!carried) return undefined;
  if (conflicts.length === 0) {
    await record.save(await workplace.capture());
    await record.save(await workplace.check(signal));
  }
  const { evidence } = record;
  const conclusion = conclusionFrom(record);
  const isToMend =
    conflicts.length > 0 ||
    evidence.checks.some((check) => check.blocks && blameFor(check, evidence) !== 'surroundings');
  if (isToMend || conclusion.outcome === 'checks-failed') {
    await record.save({ progress: { carried: undefined } });
    return isToMend ? undefined : conclusion;
  }
  // The review was of the spec's own change, which is as it was.
  await record.save({
    progress: { phase: 'accepted', carried: undefined },
    evidence: { review: carried.review },
  });
  return conclusion;
}
