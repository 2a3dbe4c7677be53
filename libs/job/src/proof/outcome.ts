import type { NamedTest } from '@citadel/spec-store';
import type { CommandRun } from '../checks/commands';
import { idOf, type TestResult } from '../checks/reports';

/** What became of tests that pass on the result, when they ran on something else. */
export type Outcome =
  | { is: 'passed' }
  /** A test that never ends has failed, too. `crashed`: the code used a value that was not there. */
  | { is: 'failed'; tests: NamedTest[]; crashed?: boolean }
  /** The code did not compile or load, or something that is no test objected to it. */
  | { is: 'not-reached'; tests: NamedTest[] };

/** How compilers, linters and coverage tools object. */
const NOT_A_TEST =
  /\berror TS\d+|^error(\[E\d+\]|: could not compile)|\[(build|setup) failed\]|COMPILATION ERROR|Compilation failed|^✖ \d+ problems? |^Found \d+ errors?|\bcoverage\b.* (threshold|not reached)/im;

/** How a program says that something which it imports is not there. */
const NOT_THERE =
  /Cannot find (module|package)|does not provide an export named|ModuleNotFoundError|ImportError|LoadError|Failed opening required|(\.|source|sh): .*(No such file|cannot open)|: (command )?not found|undefined reference to/;

/** How a program says that it has used a value which is not there. */
const NO_VALUE =
  /Cannot (read|set) properties of undefined|Cannot destructure|is not (iterable|a function)|\bNoneType\b|NullPointerException|nil pointer dereference/;

export const testsOf = (run: CommandRun | undefined, status?: TestResult['status']): TestResult[] =>
  (run?.report?.tests ?? []).filter((test) => !status || test.status === status);

export const filesOf = (run: CommandRun | undefined): string[] => [
  ...new Set(testsOf(run).flatMap(({ file }) => file ?? [])),
];

export const idsOf = (tests: NamedTest[]): Set<string> => new Set(tests.map(idOf));

/** A group fails whenever a test in it does, and says no more. */
export function withoutGroups<T extends NamedTest>(tests: T[]): T[] {
  const groups = new Set(
    tests.flatMap((test) => {
      const id = idOf(test);
      return [...id.matchAll(/ › |\//g)].map(({ index }) => id.slice(0, index));
    }),
  );
  return tests.filter((test) => !groups.has(idOf(test)));
}

/** Reads `ran` against `known`, a run of the whole check in which those tests passed. */
export function outcomeOf(ran: CommandRun, known: CommandRun): Outcome {
  const check = [{ name: known.command }];
  if (ran.run.result === 'timed-out') return { is: 'failed', tests: check };

  const isNew = (form: RegExp) => form.test(ran.run.output) && !form.test(known.run.output);
  const didNotStart = ran.run.result === 'could-not-run' || isNew(NOT_A_TEST) || isNew(NOT_THERE);
  const [passing, failing] = [idsOf(testsOf(known, 'passed')), idsOf(testsOf(known, 'failed'))];
  const failures = withoutGroups(testsOf(ran, 'failed').filter((test) => !failing.has(idOf(test))));
  // A script of plain assertions is one test, which also fails when it cannot load.
  const failed = failures.filter(
    (test) => passing.has(idOf(test)) && !(didNotStart && test.name === test.file),
  );
  const crashed = isNew(NO_VALUE);
  if (failed.length > 0) return { is: 'failed', tests: failed, crashed };
  if (failures.length > 0) return { is: 'not-reached', tests: failures };

  const ranNothing = passing.size > 0 && !ran.report?.stoppedEarly && testsOf(ran).length === 0;
  if (ranNothing) return { is: 'not-reached', tests: check };
  if (ran.run.result === 'passed') return { is: 'passed' };
  const ranAll = testsOf(ran).length > 0 && !ran.report?.stoppedEarly;
  if (didNotStart)
    return ranAll && !isNew(NOT_THERE) ? { is: 'passed' } : { is: 'not-reached', tests: check };
  // The exit code of a check that was failing anyway says nothing.
  return known.run.result === 'passed' ? { is: 'failed', tests: check, crashed } : { is: 'passed' };
}
