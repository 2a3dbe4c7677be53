import { oneLine, some } from '@citadel/plain-text';
import type { CommandRun } from './commands';
import { idOf, type TestResult } from './reports';

/** How a check that failed on the base, and fails on the result, compares. */
export type Worsening =
  | { verdict: 'already-failing'; note: string }
  | { verdict: 'worse'; note: string; tests?: TestResult[] }
  | { verdict: 'inconclusive'; note: string };

export const testsOf = ({ report }: CommandRun, status: TestResult['status']): TestResult[] =>
  report?.tests.filter((test) => test.status === status) ?? [];

export const named = (tests: TestResult[]): string =>
  some(
    tests.map((test) => oneLine(idOf(test), 120)),
    5,
  );

export function without(tests: TestResult[], others: TestResult[]): TestResult[] {
  const ids = new Set(others.map(idOf));
  return tests.filter((test) => !ids.has(idOf(test)));
}

/**
 * The run as a failed one, if its exit code of 0 hides a test that the change has broken, as `| tail`
 * does, or that the tests were not run to their end, as when the code under test exits.
 */
export function despiteExitCode(before: CommandRun | undefined, after: CommandRun): CommandRun {
  if (after.run.result !== 'passed') return after;
  const onBase = (status: TestResult['status']) => (before ? testsOf(before, status) : []);
  const passed = testsOf(after, 'passed');
  const breaksOff = after.report?.stoppedEarly && !before?.report?.stoppedEarly;
  const hasLost = without(onBase('passed'), passed).length > 0;
  const hasBroken = without(testsOf(after, 'failed'), onBase('failed')).length > 0;
  const fails = hasBroken || (hasLost && (breaksOff || passed.length === 0));
  return fails ? { ...after, run: { ...after.run, result: 'failed' } } : after;
}

/** A failure is an old one only where both runs show, by each test or error, that nothing has got worse. */
export function worsening(before: CommandRun, after: CommandRun): Worsening {
  const [passed, failed] = [testsOf(before, 'passed'), testsOf(after, 'failed')];
  const added = without(failed, testsOf(before, 'failed'));
  const lost = without(passed, testsOf(after, 'passed'));
  const inconclusive = (note: string) => ({ verdict: 'inconclusive', note }) as const;
  if (added.length > 0 && before.report?.tests.length) {
    return { verdict: 'worse', note: `Did not fail on the base: ${named(added)}`, tests: added };
  }
  if (lost.length > 0) {
    return { verdict: 'worse', note: `Passed on the base, and did not run now: ${named(lost)}` };
  }
  const known = new Set(before.complaints);
  const complainsMore = after.complaints?.some((complaint) => !known.has(complaint));
  if ([before, after].every(({ report, complaints }) => !report && complaints?.length)) {
    return complainsMore
      ? { verdict: 'worse', note: 'It reports errors that the base did not.' }
      : { verdict: 'already-failing', note: 'It reports no error that the base did not.' };
  }
  if (passed.length === 0) {
    return inconclusive('No test passed on the base, so there is nothing to compare with.');
  }
  if (before.report?.stoppedEarly || after.report?.stoppedEarly) {
    return inconclusive('It stops at the old failure, so what follows was not checked.');
  }
  if (complainsMore) {
    return { verdict: 'worse', note: 'Beside its tests, it reports errors that the base did not.' };
  }
  if (failed.length === 0 && !after.complaints?.length) {
    return inconclusive('It fails outside its tests, and does not say why.');
  }
  const old =
    failed.length > 0 ? `As on the base: ${named(failed)}.` : 'It fails outside its tests.';
  return { verdict: 'already-failing', note: `${old} Each test that passed there still does.` };
}
