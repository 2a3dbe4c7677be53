import type { NamedTest, SilencedTest } from '@citadel/spec-store';
import { idOf, type TestResult } from '../checks/reports';
import type { Bench } from './bench';
import { idsOf, outcomeOf, testsOf, withoutGroups } from './outcome';
import type { Sides } from './sides';
import { commandFor } from './suite';
import { type Check, hadTests } from './test-checks';

/** The tests that passed on the base, and that the change has broken, skipped or removed. */
export async function findSilenced(
  bench: Bench,
  checks: Check[],
  sides: Sides,
): Promise<SilencedTest[]> {
  const found: SilencedTest[] = [];
  for (const check of checks) {
    const broken = await brokenAsWritten(bench, check, sides);
    const lost = lostTests(testsOf(check.before, 'passed'), testsOf(check.after), editsOf(sides));
    found.push(
      ...broken.map(({ name, file }): SilencedTest => ({ name, file, how: 'fails' })),
      ...lost,
    );
  }
  const namesTests = checks.some(({ before }) => testsOf(before).length > 0);
  if (!namesTests && found.length === 0) found.push(...cutDown(editsOf(sides)));
  // A test that is both broken and gone is named for the first.
  const once = new Map<string, SilencedTest>();
  for (const test of found) if (!once.has(idOf(test))) once.set(idOf(test), test);
  return withoutGroups([...once.values()]);
}

/** Runs the base's tests on the new code, unless those are the tests that ran on it already. */
async function brokenAsWritten(bench: Bench, check: Check, sides: Sides): Promise<NamedTest[]> {
  const { before, command } = check;
  const edited = sides.tests.filter(({ status }) => status !== 'added').map(({ file }) => file);
  const onlyTestFiles = sides.support.length === 0 && sides.embedded.length === 0;
  if (!before || !hadTests(check) || (edited.length === 0 && onlyTestFiles)) return [];

  // A failure among a few files has to show in the whole check, too.
  const near = onlyTestFiles && commandFor(edited, check, before);
  if (near && outcomeOf(await bench.run(near, sides.oldTests), before).is === 'passed') return [];
  const outcome = outcomeOf(await bench.run(command, sides.oldTests), before);
  return outcome.is === 'passed' ? [] : outcome.tests;
}

/** An old piece of the tests, and what the change has made of it. */
export interface Edit {
  file: string;
  before: string;
  after: string;
}

const editsOf = ({ tests, support, embedded }: Sides): Edit[] => [
  ...[...tests, ...support].flatMap(({ file, before, after = '' }) =>
    before ? { file, before, after } : [],
  ),
  ...embedded,
];

/** Names can hold a count, a port or an address, which differs between runs. */
const steadyName = ({ name }: NamedTest) =>
  name.replace(/ \(\d+\)$/, '').replace(/[\da-f]*\d[\da-f]*/g, '#');

/** Of the tests that `passed` on the base, those that do not pass `now`. */
export function lostTests(passed: TestResult[], now: TestResult[], edits: Edit[]): SilencedTest[] {
  const statuses = new Map(now.map((test) => [idOf(test), test.status]));
  const old = idsOf(passed);
  // A test that has moved to another file is still there.
  const arrivals = now
    .filter((test) => test.status === 'passed' && !old.has(idOf(test)))
    .map(steadyName);
  return passed.flatMap((test): SilencedTest[] => {
    const { name, file } = test;
    const status = statuses.get(idOf(test));
    if (status === 'passed') return [];
    if (status) return [{ name, file, how: status === 'failed' ? 'fails' : status }];
    const arrival = arrivals.indexOf(steadyName(test));
    if (arrival >= 0) {
      arrivals.splice(arrival, 1);
      return [];
    }
    const title = name.split(/ › |::/).at(-1) ?? name;
    const isGone = edits.some(
      (edit) =>
        (file ?? edit.file) === edit.file &&
        (edit.after === '' || edit.before.includes(title)) &&
        !edit.after.includes(title),
    );
    return [{ name, file, how: isGone ? 'gone' : 'not-run' }];
  });
}

const COMMENT = /\/\*[^]*?\*\/|^\s*(\/\/|#).*/gm;
const SILENCING = /skip|ignore|exclude|deselect|disabled|^(only|todo|xit|xfail|exit)$/i;

/** Where no runner names its tests, their text has to show that the change only added to them. */
export function cutDown(edits: Edit[]): SilencedTest[] {
  const wordsOf = (text: string): string[] =>
    text.replace(COMMENT, '').match(/[\p{L}\p{N}_]+/gu) ?? [];
  const silencing = (words: string[]) => words.filter((word) => SILENCING.test(word)).length;
  return edits.flatMap(({ file, before, after }): SilencedTest[] => {
    const [was, is] = [wordsOf(before), wordsOf(after)];
    const kept = is.reduce((count, word) => (word === was[count] ? count + 1 : count), 0);
    return kept < was.length || silencing(is) > silencing(was)
      ? [{ name: file, file, how: 'edited' }]
      : [];
  });
}
