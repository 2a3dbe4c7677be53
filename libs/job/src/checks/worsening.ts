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

/** A failure is an old one only where both runs show, test by test, that nothing has got worse. */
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
  if (passed.length === 0) {
    return inconclusive('No test passed on the base, so there is nothing to compare with.');
  }
  if (before.report?.stoppedEarly || after.report?.stoppedEarly) {
    return inconclusive('It stops at the old failure, so what follows was not checked.');
  }
  const known = new Set(before.complaints);
  if (after.complaints?.some((complaint) => !known.has(complaint))) {
    return { verdict: 'worse', note: 'Beside its tests, it reports errors that the base did not.' };
  }
  if (failed.length === 0 && !after.complaints?.length) {
    return inconclusive('It fails outside its tests, and does not say why.');
  }
  const old =
    failed.length > 0 ? `As on the base: ${named(failed)}.` : 'It fails outside its tests.';
  return { verdict: 'already-failing', note: `${old} Each test that passed there still does.` };
}
