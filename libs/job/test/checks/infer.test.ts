import { join } from 'node:path';
import { type Files, scratchDir } from '@citadel/test-kit';
import { inferChecks, workspaceAround } from '../../src/checks/infer';

const manifest = { scripts: { test: 'jest', lint: 'eslint' }, devDependencies: { jest: '30' } };
const MODERN_YARN = { 'yarn.lock': '__metadata:\n  version: 8\n' };
const members = { 'packages/a/package.json': manifest, 'packages/b/package.json': {} };
const pnpmWorkspace = {
  ...members,
  'pnpm-workspace.yaml': '',
  'pnpm-lock.yaml': '',
  'package.json': {},
};
const workspace = {
  ...members,
  'package.json': { workspaces: ['packages/*'], scripts: { lint: 'eslint' } },
};

test.each<[string, Files, string[], string[]]>([
  ['an empty folder', {}, [], []],
  [
    'npm',
    { 'package.json': manifest, 'package-lock.json': {} },
    ['npm run lint', 'npm test'],
    ['npm ci'],
  ],
  [
    'npm with no lockfile',
    { 'package.json': manifest },
    ['npm run lint', 'npm test'],
    ['npm install --no-package-lock'],
  ],
  [
    'a manifest with a byte-order mark and no packages',
    { 'package.json': '\uFEFF{"scripts":{"test":"node --test"}}' },
    ['npm test'],
    [],
  ],
  [
    'the test script of npm init',
    { 'package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } } },
    [],
    [],
  ],
  ['a broken manifest', { 'package.json': '{' }, [], []],
  [
    'pnpm',
    { 'package.json': manifest, 'pnpm-lock.yaml': '' },
    ['pnpm run lint', 'pnpm test'],
    ['pnpm install --frozen-lockfile'],
  ],
  [
    'yarn',
    { 'package.json': manifest, 'yarn.lock': '' },
    ['yarn run lint', 'yarn test'],
    ['yarn install --frozen-lockfile'],
  ],
  [
    'a pnpm workspace whose root has no scripts',
    pnpmWorkspace,
    ['pnpm -r --no-bail run lint', 'pnpm -r --no-bail run test'],
    ['pnpm install --frozen-lockfile'],
  ],
  [
    'a workspace of Yarn 1',
    { ...workspace, 'yarn.lock': '' },
    ['yarn run lint', 'npm run test --workspaces --if-present'],
    ['yarn install --frozen-lockfile'],
  ],
  [
    'a workspace of Yarn 4',
    { ...workspace, ...MODERN_YARN },
    ['yarn run lint', 'yarn workspaces foreach -A run test'],
    ['yarn install --immutable'],
  ],
  ['packages that are in no workspace', { ...members, 'package.json': {} }, [], []],
  [
    'a Cargo workspace',
    { 'Cargo.toml': '[package]\n[workspace]\n' },
    ['cargo test --workspace --no-fail-fast'],
    [],
  ],
  [
    'Cargo beside Go and a Makefile',
    { 'Cargo.toml': '', 'go.mod': '', Makefile: 'test:\n' },
    ['cargo test --no-fail-fast', 'go test ./...'],
    [],
  ],
  ['pytest', { 'pyproject.toml': '[tool.pytest.ini_options]' }, ['python3 -m pytest'], []],
  ['pytest under uv', { 'pytest.ini': '', 'uv.lock': '' }, ['uv run pytest'], ['uv sync --frozen']],
  ['make', { Makefile: 'test := 1\r\ncheck: all\r\n' }, ['make check'], []],
  [
    'a rule with several targets',
    { Makefile: '.PHONY: check\ntests test: all\n' },
    ['make test'],
    [],
  ],
])('checks and setup are inferred for %s', (_, files, checks, setup) => {
  expect(inferChecks(scratchDir(files))).toEqual({ checks, setup });
});

test('the member of a workspace is installed from its top, unless it has a lockfile of its own', () => {
  const dir = scratchDir({
    ...pnpmWorkspace,
    'demo/package.json': manifest,
    'demo/package-lock.json': {},
  });
  expect(inferChecks(join(dir, 'packages/a'))).toEqual({
    checks: ['pnpm run lint', 'pnpm test'],
    setup: ['cd ../.. && pnpm install --frozen-lockfile'],
  });
  expect(inferChecks(join(dir, 'demo')).setup).toEqual(['npm ci']);
});

test('a workspace is one of the same toolchain, in the same repository', () => {
  const dir = scratchDir({
    'Cargo.toml': '[workspace]',
    ...{
      'crate/Cargo.toml': '',
      'web/package.json': {},
      'own/Cargo.toml': '',
      'own/.git/HEAD': '',
    },
  });
  const found = ['crate', 'web', 'own'].map((name) => workspaceAround(join(dir, name)));
  expect(found).toEqual([dir, undefined, undefined]);
});
