import type { CheckRun } from '@citadel/spec-store';
import { flagChanges } from '../../src/attempt/changes';
import { clip } from '../../src/checks/clip';
import { failuresIn, newFailures } from '../../src/checks/failures';
import { verdictOf } from '../../src/checks/compare';
import { ListedEntry } from '../../src/git/file-list';

const run = (result: CheckRun['result']): CheckRun => ({ result, output: '', durationMs: 0 });

test.each([
  ['failed', 'passed', 'fixed'],
  ['passed', 'passed', 'passed-all-along'],
  ['could-not-run', 'passed', 'passes'],
  ['timed-out', 'passed', 'passes'],
  ['failed', 'failed', 'already-failing'],
  ['passed', 'failed', 'broken'],
  ['could-not-run', 'failed', 'fails'],
  ['failed', 'timed-out', 'timed-out'],
  ['failed', 'could-not-run', 'could-not-run'],
] as const)('%s before and %s after is %s', (before, after, verdict) => {
  expect(verdictOf(run(before), run(after))).toBe(verdict);
});

test.each([
  ['./src/a.js', 'src/a.js', true],
  ['src/', 'src/a.js', true],
  ['src', 'src2/a.js', false],
  ['src/*.js', 'src/deep/a.js', false],
  ['src/**/*.js', 'src/deep/a.js', true],
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
  ['app/[id]/page.tsx', 'app/i/page.tsx', false],
  ['app/(shop)/[...slug]/*.tsx', 'app/(shop)/[...slug]/page.tsx', true],
  ['app/(shop)', 'app/(shop)/page.tsx', true],
  ['app/(shop)', 'app/shop/page.tsx', false],
  ['test/**/a.test.ts', 'test/data.test.ts', false],
  ['test/**/a.test.ts', 'test/a.test.ts', true],
  ['src/*.{js,ts}', 'src/.hidden.ts', true],
  ['{{name}}/a+b $1.js', '{{name}}/a+b $1.js', true],
  ['packages/*', 'packages/a/index.js', true],
  ['!a', 'b', false],
  ['.', 'a/b', true],
])('whether the listed %s covers %s is %s', (entry, path, expected) => {
  expect(new ListedEntry(entry).covers(path)).toBe(expected);
});

test('changes outside the spec, to tests, to check scripts and to the config are named', () => {
  const paths = [
    'src/latest.js',
    'src/a.test.js',
    'package.json',
    'bin/verify',
    'config/project_roles.json',
  ];
  const files = paths.map((path) => ({
    path,
    status: 'modified' as const,
    added: 1,
    removed: 0,
    binary: false,
  }));
  expect(flagChanges(files, ['src', 'README.md'], ['./bin/verify --all'])).toEqual({
    files,
    outsideSpec: ['package.json', 'bin/verify', 'config/project_roles.json'],
    unchanged: ['README.md'],
    tests: ['src/a.test.js'],
    checkScripts: ['package.json', 'bin/verify'],
    citadelConfig: ['config/project_roles.json'],
  });
});

test('long output keeps its start and its end', () => {
  expect(clip(`ab${'.'.repeat(100)}uvwxyz`, 8)).toBe('ab\n[100 characters left out]\nuvwxyz');
});

test.each([
  ['ok 1 - fine\nnot ok 2 - adds up\nnot ok 3 - later # TODO', ['adds up']],
  ['✔ fine (1.2ms)\n✖ adds up (0.53ms)\n✖ failing tests:\n✖ adds up (0.53ms)', ['adds up']],
  ['FAIL a.test.js (5.2 s)\n  ● Console\n  ● sum › adds up', ['a.test.js', 'sum › adds up']],
  ['FAILED tests/test_a.py::test_sum - assert 1 == 2', ['tests/test_a.py::test_sum']],
  ['test sum ... FAILED\r\ntest result: FAILED. 1 failed', ['sum']],
  ['--- FAIL: TestSum (0.00s)\nFAIL\tshop\t0.01s', ['TestSum']],
  ['FAIL\tshop/cart [build failed]', ['shop/cart']],
  ['packages/a test: not ok 1 - adds up\nweb:test:  FAIL  a.test.js', ['adds up', 'a.test.js']],
  ['src/a.ts(3,7): error TS2322: Type', ['src/a.ts TS2322']],
  ['not ok 1 - /work/clean/a.test.js', ['a.test.js']],
])('the output %j names the failures %j', (output, names) => {
  expect(failuresIn(output, '/work/clean')).toEqual(names);
});

test('an old failure does not excuse a result that fails before it reaches its tests', () => {
  expect(newFailures(['sum'], [])).toHaveLength(1);
  expect([newFailures([], []), newFailures(['sum'], undefined)]).toEqual([[], []]);
});
