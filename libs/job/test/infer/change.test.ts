import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, scratchRepository, writeFiles } from '@citadel/test-kit';
import { openRepository } from '../../src/git/repository';
import { inferForChange } from '../../src/checks/infer';
import '../git/isolate';

/** Infers for one commit on top of `files`. In `change`, `null` deletes. */
async function inferFor(files: Files, change: Files, listed: string[] = [], project = '') {
  const { dir, git } = scratchRepository(files);
  writeFiles(dir, change);
  for (const path of Object.keys(change)) if (change[path] === null) rmSync(join(dir, path));
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Change');
  const repository = await openRepository(join(dir, project));
  return inferForChange(repository, { base: 'HEAD~', result: 'HEAD', listed });
}

const node = (scripts: object, more = {}) => ({ 'package.json': { scripts, ...more } });
const TESTED = node({ test: 'jest' });

test("a project's first dependency is installed for the result alone", async () => {
  const { onBase, onResult } = await inferFor(
    TESTED,
    node({ test: 'jest' }, { dependencies: { ms: '2' } }),
  );
  expect([onBase.setup, onResult.setup]).toEqual([[], ['npm install --no-package-lock']]);
});

test.each<[string, Files, string[], [string, string][]]>([
  ['gains a script', node({ test: 'jest', lint: 'eslint' }), ['npm run lint', 'npm test'], []],
  ['renames its script', node({ unit: 'jest' }), ['npm run unit'], [['npm test', 'npm run unit']]],
  [
    'takes another package manager',
    { 'yarn.lock': '' },
    ['yarn test'],
    [['npm test', 'yarn test']],
  ],
  ['removes its script', node({ other: 'true' }), ['npm test'], []],
  ['removes its manifest', { 'package.json': null }, ['npm test'], []],
])('the checks of a result that %s', async (_, change, checks, renamed) => {
  const inference = await inferFor(TESTED, change, ['package.json']);
  expect(inference.onBase.checks).toEqual(['npm test']);
  expect([inference.onResult.checks, [...inference.renamed]]).toEqual([checks, renamed]);
});

test("a member's tests cannot vanish behind a workspace's script", async () => {
  const files = {
    ...node({ test: 'npm test --workspaces --if-present' }, { workspaces: ['a'] }),
    'a/package.json': { scripts: { test: 'jest' } },
  };
  const { onBase, onResult } = await inferFor(files, { 'a/package.json': {} });
  expect([onBase.checks, onResult.checks]).toEqual([
    ['npm test'],
    ['npm test', 'cd a && npm test'],
  ]);
});

test('a package that is named like examples is checked among others, once it changes', async () => {
  const files = { 'libs/core/go.mod': '', 'libs/templates/go.mod': '' };
  const { onResult } = await inferFor(files, { 'libs/templates/a.go': '' });
  expect(onResult.checks).toContain('cd libs/templates && go test ./...');
  expect((await inferFor(files, { 'libs/core/a.go': '' })).onResult.checks).toHaveLength(1);
});

test('a package takes its checks with it only if the spec lists it', async () => {
  const files = { ...TESTED, 'old/go.mod': '', 'old/a.go': '' };
  const removal = { 'old/go.mod': null, 'old/a.go': null };
  expect((await inferFor(files, removal)).onResult.checks).toContain('cd old && go test ./...');
  expect(await inferFor(files, removal, ['old/'])).toMatchObject({
    onResult: { checks: ['npm test'] },
    unchecked: ['old'],
  });
});

test.each<[string, string[]]>([
  ['src/a.ts', []],
  ['README.md', []],
  ['gem/README.md', []],
  ['.github/workflows/ci.yml', []],
  ['test/fixtures/a.py', []],
  ['esm/a.js', []],
  ['packages/bare/a.js', []],
  ['gem/lib/a.rb', ['gem']],
  ['gem/config.yml', ['gem']],
  ['site/a.js', ['site']],
  ['scripts/deploy.py', ['scripts']],
])('a change to %s leaves %j unchecked', async (path, unchecked) => {
  const files = {
    ...node({ test: 'jest' }, { workspaces: ['packages/*'] }),
    'packages/bare/package.json': {},
    'esm/package.json': { type: 'module' },
    'site/package.json': { dependencies: { astro: '5' } },
    'gem/Gemfile': '',
  };
  expect((await inferFor(files, { [path]: 'new' })).unchecked).toEqual(unchecked);
});

test('Python tests that belong to no manifest run when Python beside them changes', async () => {
  const files = { ...TESTED, 'tools/test_a.py': 'import unittest' };
  expect((await inferFor(files, { 'a.js': '' })).onResult.checks).toEqual(['npm test']);
  expect(await inferFor(files, { 'tools/a.py': '' })).toMatchObject({
    onBase: { checks: ['npm test', 'cd tools && python3 -m unittest discover'] },
    unchecked: [],
  });
});

describe('in a large monorepo', () => {
  const names = ['alpha', 'beta', 'gamma', 'delta', 'omega', 'sigma'];
  const files = {
    ...Object.fromEntries(names.map((name) => [`${name}/go.mod`, `module x.org/${name}-go`])),
    'beta/a.go': 'import "x.org/alpha-go"',
    'gamma/a.go': 'read("../beta/data.json")',
    'aliases.json': '{"@core": "alpha"}',
    'delta/config.json': '{"extends": "../aliases.json"}',
    'omega/a.go': 'read("../words.txt")',
    'omega/README.md': 'Unlike alpha',
  };

  test.each<[string, string[]]>([
    ['sigma/a.go', ['sigma']],
    ['alpha/a.go', ['alpha', 'beta', 'delta', 'gamma']],
    ['words.txt', ['omega']],
    ['shared.json', names.toSorted()],
  ])('a change to %s is checked in %j', async (path, reached) => {
    const { onBase, onResult } = await inferFor(files, { [path]: 'new' });
    expect(onResult.checks).toEqual(reached.map((name) => `cd ${name} && go test ./...`));
    expect(onBase).toEqual(onResult);
  });
});

test('a project in a subfolder has the packages in that folder', async () => {
  const files = { 'go.mod': '', 'examples/shop/api/go.mod': '' };
  expect(await inferFor(files, { 'examples/shop/run.py': '' }, [], 'examples/shop')).toMatchObject({
    onResult: { checks: ['cd api && go test ./...'] },
    unchecked: ['.'],
  });
});
