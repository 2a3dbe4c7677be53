import type { FailingTest, NamedTest } from '@citadel/spec-store';
import { idOf } from '../checks/reports';
import { idsOf, type Outcome, testsOf, withoutGroups } from './outcome';
import type { Sides } from './sides';
import type { Suite } from './suite';
import type { Check } from './test-checks';

/** The tests that pass on the result and not on the old code. */
export async function failingWithout(
  suite: Suite,
  checks: Check[],
  sides: Sides,
): Promise<FailingTest[]> {
  const { code, tests, support, embedded, oldCode } = sides;
  if (code.length === 0) return [];
  const newTests = withoutGroups(
    checks.flatMap(({ before, after }) => {
      const old = idsOf(testsOf(before));
      return testsOf(after, 'passed').filter((test) => !old.has(idOf(test)));
    }),
  );

  // The very same tests have passed on the old code already.
  const hasSameTests = [...tests, ...support, ...embedded, ...newTests].length === 0;
  if (hasSameTests && checks.every(({ before }) => before?.run.result === 'passed')) return [];

  let outcome = await suite.run(oldCode, 'near');
  if (outcome.is === 'passed' && suite.hasDistantTests) outcome = await suite.run(oldCode, 'all');
  const seen = idsOf(outcome.seen);
  const unseen = newTests.filter((test) => !seen.has(idOf(test)));
  if (outcome.is === 'not-reached' && unseen.length > 0) return marked(unseen, 'does-not-load');
  if (outcome.is !== 'passed') return named(outcome);

  // These went away with the code around them.
  const codeFiles = new Set(code.map(({ file }) => file));
  const isInRust = code.some(({ file }) => file.endsWith('.rs'));
  return marked(
    unseen.filter(({ file }) => (file ? codeFiles.has(file) : isInRust)),
    'in-source',
  );
}

const marked = (tests: NamedTest[], how: FailingTest['how']): FailingTest[] =>
  tests.map(({ name, file }) => ({ name, file, how }));

function named(outcome: Outcome): FailingTest[] {
  if (outcome.is === 'passed') return [];
  return marked(outcome.tests, outcome.is === 'failed' ? 'fails' : 'does-not-load');
}

/** Those that fail outright, if any does. */
export function strongest(tests: FailingTest[]): FailingTest[] {
  const failing = tests.filter(({ how }) => how === 'fails');
  return failing.length > 0 ? failing : tests;
}
