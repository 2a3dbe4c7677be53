import { join } from 'node:path';
import { type Files, scratchDir, scratchRepository, writeFiles } from '@citadel/test-kit';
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
const tested = { scripts: { test: 'node --test' } };
const UNITTEST = 'import unittest\nclass Sum(unittest.TestCase):\n    def test_adds(self): pass';
const MAVEN = '--batch-mode --fail-at-end test';
const GRADLE = '--no-daemon --continue test';
const ctest = (options: string, tests: string) =>
  `cmake -B build/checks${options} && cmake --build build/checks -j 4 && ctest --test-dir ${tests} --output-on-failure --no-tests=error`;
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
    ['cd packages/a && pnpm run lint', 'cd packages/a && pnpm test'],
    ['pnpm install --frozen-lockfile'],
  ],
  [
    'a workspace of Yarn 1',
    { ...workspace, 'yarn.lock': '' },
    ['yarn run lint', 'cd packages/a && yarn test'],
    ['yarn install --frozen-lockfile'],
  ],
  [
    'a workspace of Yarn 4',
    { ...workspace, ...MODERN_YARN },
    ['yarn run lint', 'cd packages/a && yarn test'],
    ['yarn install --immutable'],
  ],
  [
    'Bun',
    { 'package.json': manifest, 'bun.lock': '' },
    ['bun run lint', 'bun run test'],
    ['bun install --frozen-lockfile'],
  ],
  [
    'a frontend and a backend with no workspace',
    { 'frontend/package.json': manifest, 'frontend/package-lock.json': {}, 'backend/go.mod': '' },
    ['cd backend && go test ./...', 'cd frontend && npm run lint', 'cd frontend && npm test'],
    ['cd frontend && npm ci'],
  ],
  [
    'a Python folder under a Node root',
    { 'package.json': tested, 'ml/pyproject.toml': '[tool.pytest]', 'ml/src/model.py': '' },
    ['npm test', 'cd ml && PYTHONPATH=src python3 -m pytest'],
    [],
  ],
  [
    'a member three folders deep, and a package that the workspace leaves out',
    {
      'pnpm-workspace.yaml':
        'packages:\n  # All of them\n  - "apps/**"\n  - \'!apps/old\'\ncatalog:\n  a: 1',
      'apps/shop/web/package.json': tested,
      'apps/old/package.json': tested,
    },
    ['cd apps/old && npm test', 'cd apps/shop/web && pnpm test'],
    ['pnpm install --no-lockfile'],
  ],
  [
    'a workspace whose scripts call those of its members',
    {
      ...pnpmWorkspace,
      'package.json': { scripts: { build: 'pnpm -r build', test: 'pnpm -r test' } },
    },
    ['pnpm run build', 'pnpm test', 'cd packages/a && pnpm run lint'],
    ['pnpm install --frozen-lockfile'],
  ],
  [
    'a workspace whose script calls only some members',
    {
      ...pnpmWorkspace,
      'packages/a/package.json': tested,
      'package.json': { scripts: { test: 'pnpm -r --filter b test' } },
    },
    ['pnpm test', 'cd packages/a && pnpm test'],
    ['pnpm install --frozen-lockfile'],
  ],
  [
    'a package that loads what it builds',
    {
      'package.json': {
        main: './dist/index.js',
        scripts: { build: 'tsc', 'test:unit': 'node --test' },
      },
    },
    ['npm run build', 'npm run test:unit'],
    [],
  ],
  [
    'examples, fixtures, docs and vendored code',
    {
      'examples/a/package.json': tested,
      'test/broken/package.json': tested,
      'src/__fixtures__/go.mod': '',
      'docs/pytest.ini': '',
      'third_party/z/Cargo.toml': '',
      'vendor/test_a.py': UNITTEST,
    },
    [],
    [],
  ],
  [
    'folders whose names mean something to a shell',
    { "it's $(mine)/go.mod": '', '-x/go.mod': '' },
    ['cd ./-x && go test ./...', `cd 'it'\\''s $(mine)' && go test ./...`],
    [],
  ],
  [
    'Maven with a module, and a build that is none',
    {
      'pom.xml': '<module>core</module><!-- <module>tool</module> -->',
      'core/pom.xml': '',
      'tool/pom.xml': '',
    },
    [`mvn ${MAVEN}`, `cd tool && mvn ${MAVEN}`],
    [],
  ],
  [
    "Maven's wrapper",
    { 'pom.xml': '', mvnw: '', '.mvn/wrapper/maven-wrapper.properties': '' },
    [`bash mvnw ${MAVEN}`],
    [],
  ],
  [
    'Gradle with a subproject',
    { 'settings.gradle.kts': '', 'app/build.gradle.kts': '' },
    [`gradle ${GRADLE}`],
    [],
  ],
  [
    "Gradle's wrapper",
    { 'build.gradle': '', gradlew: '', 'gradle/wrapper/gradle-wrapper.jar': '' },
    [`bash gradlew ${GRADLE}`],
    [],
  ],
  [
    'CMake whose tests are an option',
    {
      'CMakeLists.txt': 'option(SUM_BUILD_TESTS "" OFF)\ninclude(CTest)',
      'src/CMakeLists.txt': '',
    },
    [ctest(' -DSUM_BUILD_TESTS=ON', 'build/checks')],
    [],
  ],
  [
    'CMake that enables tests in a subfolder',
    { 'CMakeLists.txt': '', 'tests/CMakeLists.txt': 'enable_testing()' },
    [ctest('', 'build/checks/tests')],
    [],
  ],
  [
    'CMake with no tests, beside a Makefile',
    { 'CMakeLists.txt': '# enable_testing()', Makefile: 'test:' },
    ['make test'],
    [],
  ],
  [
    'unittest in a package',
    { 'setup.py': '', 'tests/__init__.py': '', 'tests/test_sum.py': UNITTEST },
    ['python3 -m unittest discover'],
    [],
  ],
  [
    'unittest with no manifest',
    { 'sum.py': '', 'tests/test_sum.py': UNITTEST },
    ['python3 -m unittest discover -s tests'],
    [],
  ],
  [
    'test functions with no configuration',
    { 'test_sum.py': 'def test_adds(): pass' },
    ['python3 -m pytest'],
    [],
  ],
  [
    'Django',
    {
      'requirements.txt': 'Django',
      'site/manage.py': 'import django',
      'site/polls/tests.py': UNITTEST,
    },
    ['cd site && python3 manage.py test'],
    [],
  ],
  [
    'Django under pytest',
    { 'manage.py': 'import django', 'requirements.txt': 'pytest-django' },
    ['python3 -m pytest'],
    [],
  ],
  [
    'a Cargo workspace',
    { 'Cargo.toml': '[package]\n[workspace]\n', 'crates/a/Cargo.toml': '' },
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
    'a test program that another rule runs',
    { Makefile: 'test: test.o sum.o\n\ncheck: test\n\t./test\n' },
    ['make check'],
    [],
  ],
  [
    'a test program that no rule runs',
    { Makefile: 'test: $(OBJECTS)\n\t$(CC) $^ \\\n\t  -o $@\n' },
    ['make test && ./test'],
    [],
  ],
  [
    'a test program that its own rule runs',
    { Makefile: 'test: test.c\n\t$(CC) -o $@ $^\n\t./$@\ncheck:\n\tcppcheck .\n' },
    ['make test'],
    [],
  ],
  [
    'a rule with several targets',
    { Makefile: '.PHONY: check\ntests test: all\n' },
    ['make test'],
    [],
  ],
])('checks and setup are inferred for %s', async (_, files, checks, setup) => {
  expect(await inferChecks(scratchDir(files))).toEqual({ checks, setup });
});

test('the member of a workspace is installed from its top, unless it has a lockfile of its own', async () => {
  const { dir } = scratchRepository({
    ...pnpmWorkspace,
    'demo/package.json': manifest,
    'demo/package-lock.json': {},
  });
  expect(await inferChecks(join(dir, 'packages/a'))).toEqual({
    checks: ['pnpm run lint', 'pnpm test'],
    setup: ['cd ../.. && pnpm install --frozen-lockfile'],
  });
  expect((await inferChecks(join(dir, 'demo'))).setup).toEqual(['npm ci']);
});

test('a workspace is one of the same toolchain, in the same repository', () => {
  const dir = scratchDir({
    '.git/HEAD': '',
    'Cargo.toml': '[workspace]',
    'crate/Cargo.toml': '',
    'web/package.json': {},
    'own/Cargo.toml': '',
    'own/.git/HEAD': '',
  });
  const found = ['crate', 'web', 'own'].map((name) => workspaceAround(join(dir, name)));
  expect(found).toEqual([dir, undefined, undefined]);
});

test('in git, a new package counts and an ignored one does not', async () => {
  const { dir } = scratchRepository({ '.gitignore': 'out' });
  writeFiles(dir, { 'out/go.mod': '', 'new/go.mod': '' });
  expect((await inferChecks(dir)).checks).toEqual(['cd new && go test ./...']);
});
