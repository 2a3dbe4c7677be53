import type { CheckRun } from '@citadel/spec-store';
import { flagChanges } from '../../src/attempt/changes';
import { clip } from '../../src/checks/clip';
import { verdictOf } from '../../src/checks/compare';
import { ListedEntry } from '../../src/git/file-list';

const run = (result: CheckRun['result']): CheckRun => ({ result, output: '', durationMs: 0 });

test.each([
  ['failed', 'passed', 'fixed'],
  ['passed', 'passed', 'passed-all-along'],
  ['could-not-run', 'passed', 'passes'],
  ['timed-out', 'passed', 'passes'],
  ['failed', 'failed', 'inconclusive'],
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
    checkScripts: ['package.json', 'bin/verify'],
    citadelConfig: ['config/project_roles.json'],
  });
});

test.each(['github', 'gitea', 'forgejo'])(
  'a workflow in .%s is among what judges a change',
  (forge) => {
    const path = `.${forge}/workflows/ci.yml`;
    expect(flagChanges([{ path, status: 'added' } as any], [], []).checkScripts).toEqual([path]);
  },
);

test('long output keeps its start and its end', () => {
  expect(clip(`ab${'.'.repeat(100)}uvwxyz`, 8)).toBe('ab\n[100 characters left out]\nuvwxyz');
});
