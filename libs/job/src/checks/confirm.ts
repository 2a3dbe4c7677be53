import type { CheckEvidence } from '@citadel/spec-store';
import type { CommandRun } from './commands';
import { idOf, type TestResult } from './reports';

/** Whether a failure on the base counts in the result's favour, and this job has yet to see it twice. */
export function needsConfirming({ command, trust }: CommandRun, checks: CheckEvidence[]): boolean {
  const check = checks.find((entry) => entry.command === command);
  if (check?.verdict === 'fixed') return trust === 'cached';
  const isExcused = check?.after.result === 'failed' && !check.blocks;
  return isExcused && (trust === undefined || trust === 'cached');
}

/** Two runs on the base as one, in which only what failed both times has failed. */
export function confirmed(first: CommandRun, second: CommandRun | undefined): CommandRun {
  if (second?.run.result === 'passed') return { ...second, trust: 'flaky' };
  // Without a second answer, the first shows nothing.
  if (second?.run.result !== 'failed' || !second.report) {
    const complaints = first.complaints?.filter((each) => second?.complaints?.includes(each));
    return { command: first.command, run: first.run, complaints, trust: 'confirmed' };
  }
  const earlier = new Map(first.report?.tests.map((test) => [idOf(test), test.status]));
  const differs = (test: TestResult) =>
    test.status !== 'skipped' &&
    earlier.get(idOf(test)) === (test.status === 'passed' ? 'failed' : 'passed');
  const tests = second.report.tests.map((test): TestResult => {
    return differs(test) ? { ...test, status: 'passed' } : test;
  });
  const trust = second.report.tests.some(differs) ? 'flaky' : 'confirmed';
  return { ...second, report: { ...second.report, tests }, trust };
}
