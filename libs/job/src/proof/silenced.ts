import type { NamedTest, SilencedTest } from '@citadel/spec-store';
import { idOf, type TestResult } from '../checks/reports';
import type { Bench } from './bench';
import { isInOtherLanguage } from './faults/languages';
import { idsOf, outcomeOf, testsOf, withoutGroups } from './outcome';
import { type Edit, findRewrites, type Rewrite } from './rewritten';
import { isRunnerConfig, type Sides } from './sides';
import { commandFor } from './suite';
import { type Check, hadTests } from './test-checks';

/** The tests that ran on the base, and that the change has broken, skipped, removed or rewritten. */
export async function findSilenced(
  bench: Bench,
  checks: Check[],
  sides: Sides,
): Promise<SilencedTest[]> {
  const found: SilencedTest[] = [];
  for (const check of checks) {
    const broken = await brokenAsWritten(bench, check, sides);
    const lost = lostTests(testsOf(check.before), testsOf(check.after), editsOf(sides));
    found.push(
      ...broken.map(({ name, file }): SilencedTest => ({ name, file, how: 'fails' })),
      ...lost,
    );
  }
  const oldTests = checks.flatMap(({ before }) => testsOf(before));
  const edits = editsOf(sides).filter(({ file }) => !isRunnerConfig(file));
  found.push(...rewrittenAmong(oldTests, await findRewrites(edits)));
  const unparsed = edits.filter(({ file }) => isInOtherLanguage(file));
  found.push(
    ...(oldTests.length > 0 ? unparsed.filter(losesWords).map(asEdited) : cutDown(editsOf(sides))),
  );
  return onceEach(found);
}

/** A test is named for the first finding. A file is named only if none of its tests is. */
function onceEach(found: SilencedTest[]): SilencedTest[] {
  const isWholeFile = ({ name, file, how }: SilencedTest) => how === 'edited' && name === file;
  const tests = found.filter((test) => !isWholeFile(test));
  const files = found.filter(
    (each) => isWholeFile(each) && !tests.some(({ file = each.file }) => file === each.file),
  );
  const once = new Map<string, SilencedTest>();
  for (const test of [...tests, ...files]) if (!once.has(idOf(test))) once.set(idOf(test), test);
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

const editsOf = ({ tests, support, embedded }: Sides): Edit[] => [
  ...[...tests, ...support].map(({ file, before = '', after = '' }) => ({ file, before, after })),
  ...embedded,
];

/** Names can hold a count, a port or an address, which differs between runs. */
const steadyName = ({ name }: NamedTest) =>
  name.replace(/ \(\d+\)$/, '').replace(/[\da-f]*\d[\da-f]*/g, '#');

/** Whether a name is an old one, with more groups around or between its titles. */
function isRegrouped(name: string, oldName: string): boolean {
  const [titles, old] = [name.split(' › '), oldName.split(' › ')];
  return titles.at(-1) === old.at(-1) && old.every((title) => titles.includes(title));
}

/** What runners report as a failed test, and no longer mention once it is mended. */
const AROUND_TESTS = /"(before|after) (all|each)" hook|(unhandled error|initializationError)$/;

/** Whether a failure may have been that of a package, a file, a group or a hook, and of no test. */
function isNoTest(failure: TestResult, now: TestResult[]): boolean {
  const id = idOf(failure);
  const isInside = (test: TestResult) =>
    [' › ', '/'].some((joint) => idOf(test).startsWith(id + joint));
  return AROUND_TESTS.test(id) || (!failure.file && !id.includes(' › ')) || now.some(isInside);
}

/** The tests that ran `before` and do not pass `now`. One that failed may fail on, but has to run. */
export function lostTests(before: TestResult[], now: TestResult[], edits: Edit[]): SilencedTest[] {
  const statuses = new Map(now.map((test) => [idOf(test), test.status]));
  const ran = before.filter(({ status }) => status !== 'skipped');
  const old = idsOf(ran);
  // A test that has moved to another file or into a group is still there.
  const arrivals = now
    .filter((test) => test.status === 'passed' && !old.has(idOf(test)))
    .map(steadyName);
  return ran.flatMap((test): SilencedTest[] => {
    const { name, file } = test;
    const status = statuses.get(idOf(test));
    if (status === 'passed' || status === test.status) return [];
    if (status) return [{ name, file, how: status === 'failed' ? 'fails' : status }];
    if (test.status === 'failed' && isNoTest(test, now)) return [];
    const oldName = steadyName(test);
    const arrival = arrivals.includes(oldName)
      ? arrivals.indexOf(oldName)
      : arrivals.findIndex((each) => isRegrouped(each, oldName));
    if (arrival >= 0) {
      arrivals.splice(arrival, 1);
      return [];
    }
    const title = titleOf(test);
    const isGone = edits.some(
      (edit) =>
        (file ?? edit.file) === edit.file &&
        edit.before !== '' &&
        (edit.after === '' || edit.before.includes(title)) &&
        !edit.after.includes(title),
    );
    return [{ name, file, how: isGone ? 'gone' : 'not-run' }];
  });
}

const titleOf = ({ name }: NamedTest) => name.split(/ › |::/).at(-1) ?? name;

/** Names each rewrite after the test around it, or else after its file. */
export function rewrittenAmong(tests: TestResult[], rewrites: Rewrite[]): SilencedTest[] {
  // The source has a test's title in quotes, or its function's name without a case's parameters.
  const spellings = tests.map((test) => {
    const title = titleOf(test).replace(/ \(\d+\)$/, '');
    return { test, quoted: `"${title}"`, bare: title.replace(/[[(/].*/, '') };
  });
  return rewrites.flatMap(({ file, within }): SilencedTest[] => {
    const inFile = spellings.filter(({ test }) => (test.file ?? file) === file);
    const [around] = within.flatMap((words) => {
      const declared = /(?:^| )(?:def|func|fn|void) (\w+)/.exec(words)?.[1];
      return inFile.filter(({ quoted, bare }) => bare === declared || words.includes(quoted));
    });
    // A test that was switched off protected nothing.
    if (around?.test.status === 'skipped') return [];
    return [
      { name: around?.test.name ?? file, file: around ? around.test.file : file, how: 'edited' },
    ];
  });
}

const COMMENT = /\/\*[^]*?\*\/|^\s*(\/\/|#).*/gm;
const SILENCING = /skip|ignore|exclude|deselect|disabled|^(only|todo|xit|xfail|exit)$/i;

const wordsOf = (text: string): string[] =>
  text.replace(COMMENT, '').match(/[\p{L}\p{N}_]+/gu) ?? [];

const asEdited = ({ file }: Edit): SilencedTest => ({ name: file, file, how: 'edited' });

/** With no parser for a file, its old words have to be there in their order. */
function losesWords({ before, after }: Edit): boolean {
  const was = wordsOf(before);
  const kept = wordsOf(after).reduce((count, word) => (word === was[count] ? count + 1 : count), 0);
  return kept < was.length;
}

/** Where no runner names its tests, their text also has to show that none was switched off. */
export function cutDown(edits: Edit[]): SilencedTest[] {
  const silencing = (text: string) => wordsOf(text).filter((word) => SILENCING.test(word)).length;
  return edits
    .filter(({ before }) => before !== '')
    .filter((edit) => losesWords(edit) || silencing(edit.after) > silencing(edit.before))
    .map(asEdited);
}
