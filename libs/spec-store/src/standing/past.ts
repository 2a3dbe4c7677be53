import { wasMerged } from '../evidence/readiness';
import { hasResult, standingOf, type SpecFacts } from './standing';

/**
 * One line on why a spec's evidence is not about where the spec stands now. `undefined` if it is,
 * as for a result that waits or was merged, and if there is no evidence.
 */
export function whyEvidenceIsPast(facts: SpecFacts): string | undefined {
  const { spec, job, evidence } = facts;
  if (!evidence) return undefined;
  const { outdatedWork } = standingOf(facts);
  if (evidence.ending?.how === 'discarded') return 'This work was discarded.';
  if (evidence.ending?.how === 'undone') return 'This work was merged, and then undone.';
  if (evidence.revision !== spec.revision)
    return `This work was for revision ${evidence.revision}.`;
  if (outdatedWork === 'revised') return 'The spec has changed since this work.';
  if (job?.state === 'queued' || job?.state === 'running') {
    return 'The job is not over, so none of this is its result yet.';
  }
  // Outside git, work that passed is in place with no merge.
  const hasLanded = wasMerged(evidence) || (!evidence.base && evidence.outcome === 'passed');
  const isCurrent = hasResult(job) ? !outdatedWork : job || (hasLanded && spec.status === 'done');
  return isCurrent ? undefined : 'This work was not merged.';
}
