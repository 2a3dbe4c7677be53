import type { Changes, CheckEvidence, Evidence } from './evidence';

/**
 * Whether nothing in a job's evidence speaks against its merge: it passed, there are checks, all of
 * them pass, no changed package lacks one, the review found every criterion met, and the job has
 * not changed what judges it beyond the spec's list. A job can pass with less.
 */
export function isReadyToMerge(evidence: Evidence): boolean {
  const { outcome, checks, review, changes, combination } = evidence;
  const allPass = checks.length > 0 && checks.every(passesSurely);
  const allMet =
    review?.outcome === 'reviewed' && review.verdicts.every(({ verdict }) => verdict === 'met');
  const clashes = combination?.checks.some(({ blocks }) => blocks);
  const allChecked = !evidence.plan?.unchecked?.length;
  return (
    outcome === 'passed' &&
    allPass &&
    allChecked &&
    allMet &&
    !clashes &&
    !(changes && tampers(changes))
  );
}

/** Whether a check passed, with no failed test behind its exit code, and is not flaky. */
export const passesSurely = ({ after, verdict }: CheckEvidence): boolean =>
  after.result === 'passed' && !after.tests?.failed && verdict !== 'flaky';

/** A new test can only make the checks stricter. */
function tampers({ files, outsideSpec, tests, checkScripts, citadelConfig }: Changes): boolean {
  const added = new Set(files.filter(({ status }) => status === 'added').map(({ path }) => path));
  const unlisted = new Set(outsideSpec);
  const oldTests = tests.filter((path) => !added.has(path));
  return [...oldTests, ...checkScripts, ...citadelConfig].some((path) => unlisted.has(path));
}
