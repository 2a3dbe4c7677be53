import type { CommandRun } from '../../src/checks/commands';
import type { TestResult } from '../../src/checks/reports';
import { partFile } from '../../src/proof/embedded';
import { outcomeOf } from '../../src/proof/outcome';
import { roleOf } from '../../src/proof/sides';
import { cutDown, lostTests } from '../../src/proof/silenced';
import { narrowed, unfold } from '../../src/proof/test-commands';
import { type Findings, verdictOn } from '../../src/proof/verdict';

test.each([
  ['npm test', ['tsc', 'mocha "a && b"', 'node smoke.js']],
  ['npm run lint && yarn unit', ['mocha "a && b"']],
  ['npm run piped', ['jest | tail']],
  ['cd web && npm run unit', ['mocha "a && b"']],
  ['ruff check . && uv run mypy src && uv run pytest', ['uv run pytest']],
  ['npx tsc -p . --noEmit', []],
])('behind `%s` stand %j', (command, steps) => {
  const scripts = {
    pretest: 'tsc',
    test: 'xo && npm run -s unit && node smoke.js',
    unit: 'mocha "a && b"',
    lint: './style.sh',
    piped: 'jest | tail',
  };
  expect(unfold(command, scripts).steps).toEqual(steps);
});

test.each([
  [
    'nyc --check-coverage mocha -r test/setup.js test/',
    'test/a.js',
    "mocha -r test/setup.js 'test/a.js'",
  ],
  ["tape 'test/**/*.js'", 'test/a.js', "tape 'test/a.js'"],
  [
    'node --import tsx --test',
    "test/it's.ts",
    String.raw`node --import tsx --test 'test/it'\''s.ts'`,
  ],
  ['python3 -m pytest -q ./test', 'test/a.py', "python3 -m pytest -q 'test/a.py'"],
  [
    'go test -race ./...',
    'pkg/a_test.go',
    "go test -race '-vet=off' '-gcflags=-l -dwarf=false' './pkg'",
  ],
  ['./gradlew test', 'src/test/ATest.java', "./gradlew test '--tests' 'ATest'"],
  ['jest --coverage --ci', 'a.js', "jest --ci 'a.js'"],
  ['pytest --cov src', 'a.py', "pytest --no-cov --cov src 'a.py'"],
  ['cargo test --no-fail-fast', 'src/a.rs', "cargo test --no-fail-fast '--tests'"],
  ['cargo test --doc', 'src/a.rs', undefined],
  ['jest || true', 'test/a.js', undefined],
])('`%s` for %s alone is `%s`', (step, file, command) => {
  expect(
    narrowed({ dir: 'web', steps: [step] }, [`web/${file}`, file], ['web/test/b.js'])?.steps[0],
  ).toBe(command);
});

test.each([
  ['checks/verify.js', 'tests'],
  ['run.js', 'tests'],
  ['src/unrun.test.js', 'tests'],
  ['test/helpers.js', 'support'],
  ['packages/a/test/helpers.js', 'support'],
  ['jest.config.js', 'support'],
  ['src/spec/parser.js', 'code'],
  ['src/speed_test.py', 'code'],
])('%s belongs to the %s', (file, role) => {
  const reported = new Set(['checks/verify.js', 'packages/a/test/a.js']);
  expect(roleOf(file, { reported, scripts: new Set(['run.js']) })).toBe(role);
});

test("a file's tests can be exchanged, and the rest stays", async () => {
  const mix = async (file: string, rest: string, tests: string) =>
    (await partFile(file, rest))!.withTests((await partFile(file, tests))!.tests);
  const manifest = (side: string) =>
    JSON.stringify({ main: side, jest: side, scripts: { test: side, build: side } });
  expect(JSON.parse(await mix('package.json', manifest('new'), manifest('old')))).toEqual({
    main: 'new',
    jest: 'old',
    scripts: { test: 'old', build: 'new' },
  });
  const toml = (side: string) =>
    `[tool.pytest.ini_options]\naddopts = "${side}"\n[project]\nname = "${side}"\n`;
  expect(await mix('pyproject.toml', toml('new'), toml('old'))).toBe(
    '[project]\nname = "new"\n\n[tool.pytest.ini_options]\naddopts = "old"\n',
  );
});

const passed = (name: string, file = 'a.js'): TestResult => ({ name, file, status: 'passed' });
const failed = (name: string): TestResult => ({ ...passed(name), status: 'failed' });

function run(result: CommandRun['run']['result'], tests: TestResult[], output = ''): CommandRun {
  return {
    command: 'check',
    run: { result, output, durationMs: 1 },
    report: { tests, runs: 1, stoppedEarly: false },
  };
}

test.each([
  ['a test fails', run('failed', [failed('a')]), 'failed'],
  ['a test fails and the exit code hides it', run('passed', [failed('a')]), 'failed'],
  ['it hangs', run('timed-out', []), 'failed'],
  ['a file does not load', run('failed', [failed('a.js')]), 'not-reached'],
  ['it does not compile', run('failed', [], 'a.ts(1,1): error TS2322'), 'not-reached'],
  ['something else fails before the tests', run('failed', []), 'not-reached'],
  [
    'only coverage objects',
    run('failed', [passed('a')], 'Coverage does not meet threshold'),
    'passed',
  ],
])('a run is read rightly when %s', (_, ran, is) => {
  expect(outcomeOf(ran, run('passed', [passed('a')])).is).toBe(is);
});

test('a test that failed on the base may fail on, but not be skipped or left out', () => {
  const before = ['fails on', 'mended', 'skipped', 'left out'].map(failed);
  const now = [failed('fails on'), passed('mended'), { ...passed('skipped'), status: 'skipped' }];
  expect(lostTests(before, now, []).map(({ name, how }) => `${name}: ${how}`)).toEqual([
    'skipped: skipped',
    'left out: not-run',
  ]);
});

test('a file or a hook that failed on the base is not lost once it is mended', () => {
  const before = [failed('a.js'), failed('price › "before all" hook for "adds"')];
  expect(lostTests(before, [passed('price › adds')], [])).toEqual([]);
});

test('a test that is put into a group is not lost, unlike one that only has a namesake', () => {
  const now = [passed('price › total › adds'), passed('tax › rounds')];
  expect(lostTests([passed('price › adds'), passed('price › rounds')], now, [])).toMatchObject([
    { name: 'price › rounds' },
  ]);
});

test('a test that moved, or has another port in its name, is not lost', () => {
  const now = [passed('moved', 'b.js'), passed('on port 4711')];
  expect(lostTests([passed('moved'), passed('on port 80'), passed('on port 81')], now, [])).toEqual(
    [{ name: 'on port 81', file: 'a.js', how: 'not-run' }],
  );
});

test.each([
  ['const { a, b } = x;\nis(a, 1);\nis(b, 2);', false],
  ['const { a } = x;\nis(a, 2);', true],
  ['const { a } = x;\n// is(a, 1);', true],
  ['const { a } = x;\nprocess.exit();\nis(a, 1);', true],
])('%j cuts down a script of assertions: %s', (after, isCut) => {
  expect(cutDown([{ file: 't.js', before: 'const { a } = x;\nis(a, 1);', after }])).toHaveLength(
    Number(isCut),
  );
});

const fault = { file: 'a.js', line: 1, from: '1', to: '2' };
const findings = (
  how: 'fails' | 'does-not-load' | 'in-source',
  noticed: number,
  missed: number,
): Findings => ({
  kind: 'new-tests',
  failsWithout: { count: 1, first: [{ name: 'a', how }] },
  faults: { noticed, missed: Array(missed).fill(fault), otherLanguages: [] },
});

test.each([
  [findings('fails', 5, 3), 'proven'],
  [findings('fails', 4, 4), 'faults-missed'],
  [findings('fails', 0, 0), 'proven'],
  [findings('does-not-load', 0, 0), 'only-fails-to-load'],
  [findings('in-source', 2, 1), 'proven'],
  [findings('in-source', 0, 0), 'nothing-fails-without'],
  [{ ...findings('fails', 8, 0), obstacle: 'Anything.' }, 'could-not-tell'],
])('verdict %#', (found, verdict) => {
  expect(verdictOn(found)).toBe(verdict);
});
