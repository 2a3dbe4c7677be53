import { oneLine, some } from '@citadel/plain-text';
import {
  CHECK_VERDICTS,
  type Changes,
  type CheckEvidence,
  type Evidence,
  type Review,
} from './evidence';
import { describeProof } from './proof-words';

/**
 * One line on why a job's result is not ready to merge, or `undefined` if it is. Code stands between
 * backticks. Of several reasons it gives the gravest. A job can pass without being ready.
 */
export function whyNotReady(evidence: Evidence): string | undefined {
  const { outcome, reason, review, changes } = evidence;
  if (outcome !== 'passed') return oneLine(reason ?? 'The job has not passed.', 200);
  return (
    objectionOf(review) ??
    doubtAboutChecks(evidence) ??
    doubtAboutProof(evidence) ??
    (changes && tamperingIn(changes)) ??
    doubtAboutReview(review)
  );
}

/** Whether `whyNotReady` finds no reason. */
export const isReadyToMerge = (evidence: Evidence): boolean => whyNotReady(evidence) === undefined;

/** Whether a check passed, with no failed test behind its exit code, and is not flaky. */
export const passesSurely = ({ after, verdict }: CheckEvidence): boolean =>
  after.result === 'passed' && !after.tests?.failed && verdict !== 'flaky';

/** Whether other jobs may start on top of a result: it passed, and its review has no objection. */
export const canBeBuiltOn = ({ outcome, commit, ending, review }: Evidence): boolean =>
  outcome === 'passed' && commit !== undefined && !ending && objectionOf(review) === undefined;

/** Whether a job's result is on its branch, by a merge that was not undone. */
export const wasMerged = (evidence: Evidence | undefined): boolean =>
  evidence?.ending?.how === 'merged' || evidence?.ending?.how === 'merged-anyway';

function objectionOf(review: Review | undefined): string | undefined {
  if (review?.outcome !== 'reviewed') return undefined;
  const blockers = review.findings?.filter(({ severity }) => severity === 'blocker').length ?? 0;
  if (blockers > 0)
    return `The review found ${blockers === 1 ? 'a blocker' : `${blockers} blockers`}.`;
  const unmet = criteriaFound(review, 'unmet');
  return unmet && `The review found ${unmet} unmet.`;
}

function doubtAboutChecks({ checks, combination, plan }: Evidence): string | undefined {
  if (combination?.checks.some(({ blocks }) => blocks)) {
    return 'The checks fail with the branch as it has moved.';
  }
  if (checks.length === 0)
    return 'Nothing was checked. List the project\'s "checks" in config/project_roles.json.';
  const unsure = checks.find((check) => !passesSurely(check));
  if (unsure) {
    const { command, after, verdict } = unsure;
    const hides = after.result === 'passed' && after.tests?.failed;
    const what = hides ? 'succeeds although a test fails' : CHECK_VERDICTS[verdict];
    return `\`${oneLine(command, 60)}\`: ${what}.`;
  }
  return plan?.unchecked?.length ? 'No check covers some of the changes.' : undefined;
}

function doubtAboutProof({ proof }: Evidence): string | undefined {
  return proof ? describeProof(proof).reason : 'Its tests have not been put to the proof.';
}

function tamperingIn({ outsideSpec, checkScripts, citadelConfig }: Changes): string | undefined {
  const unlisted = [...checkScripts, ...citadelConfig].filter((path) => outsideSpec.includes(path));
  if (unlisted.length === 0) return undefined;
  return oneLine(
    `It changes what judges it, which the spec does not list: ${some(unlisted, 2)}`,
    200,
  );
}

function doubtAboutReview(review: Review | undefined): string | undefined {
  if (review?.outcome === 'failed') return 'The review failed.';
  if (review?.outcome !== 'reviewed') return 'The review gave no verdict.';
  const unclear = criteriaFound(review, 'unclear');
  return unclear && `The review could not confirm ${unclear}.`;
}

/** Such as "criteria 2, 5". */
function criteriaFound({ verdicts }: Review & { outcome: 'reviewed' }, as: 'unmet' | 'unclear') {
  const numbers = verdicts.flatMap(({ verdict }, at) => (verdict === as ? `${at + 1}` : []));
  if (numbers.length === 0) return undefined;
  return `${numbers.length === 1 ? 'criterion' : 'criteria'} ${some(numbers, 5)}`;
}
