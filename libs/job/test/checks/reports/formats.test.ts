import { junitTests } from '../../../src/checks/reports/junit';
import { cargoRuns, ctestRuns } from '../../../src/checks/reports/printed';
import { idOf, type RawRun, reportOf, withoutEchoes } from '../../../src/checks/reports/report';
import { tapRuns } from '../../../src/checks/reports/tap';

const results = (runs: RawRun[]) =>
  reportOf(runs, '/copy').tests.map((test) => `${test.status} ${idOf(test)}`);

const CARGO = `     Running unittests src/lib.rs (target/debug/deps/sums-0f3a9c)

running 4 tests
test overflows - should panic ... ok
test carries ... FAILED
test rounds ... ignored, slow
test adds ... ok

failures:

---- carries stdout ----
test printed ... ok

failures:
    carries

test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out

error: test failed, to rerun pass \`--lib\`
`;

test("Cargo's tests are named without hashes, and what a test prints is not one", () => {
  expect(results(cargoRuns(CARGO))).toEqual([
    'passed sums (src/lib.rs) › adds',
    'failed sums (src/lib.rs) › carries',
    'passed sums (src/lib.rs) › overflows',
    'skipped sums (src/lib.rs) › rounds',
  ]);
});

test('Cargo has stopped early when it gave up at a failure, or a target crashed', () => {
  const stoppedEarly = (output: string) => reportOf(cargoRuns(output), '/copy').stoppedEarly;
  expect(stoppedEarly(CARGO)).toBe(true);
  expect(stoppedEarly(`${CARGO}error: 1 target failed:\n`)).toBe(false);
  expect(stoppedEarly(CARGO.slice(0, CARGO.indexOf('failures:')))).toBe(true);
});

test('a test in a Rust comment keeps its name when it moves to another line', () => {
  const at = (line: number) =>
    `   Doc-tests sums\nrunning 1 test\ntest src/lib.rs - add (line ${line}) ... ok\ntest result: ok.`;
  expect(results(cargoRuns(at(3)))).toEqual(results(cargoRuns(at(40))));
});

test('ctest gives one result for each test', () => {
  const output = `1/5 Test #1: adds .......   Passed    0.00 sec
2/5 Test #2: carries ....***Failed    0.01 sec
3/5 Test #3: rounds .....***Not Run (Disabled)   0.00 sec
4/5 Test #5: prints .....***Failed  Required regular expression not found. Regex=[done
]  0.17 sec
5/5 Test #4: divides ....***Exception: SegFault  0.10 sec`;
  expect(results(ctestRuns(output))).toEqual([
    'passed adds',
    'failed carries',
    'skipped rounds',
    'failed prints',
    'failed divides',
  ]);
});

test('JUnit suites may nest, and an error is a failure', () => {
  const tests = junitTests(`<?xml version="1.0"?><testsuites><testsuite name="all"><testsuite>
    <testcase classname="Sum" name="1 &lt; 2"><system-out><![CDATA[<failure/>]]></system-out></testcase>
    <testcase classname="Sum" name="carries"><error message="no">at Sum.java</error></testcase>
    <testcase classname="Sum" name="007"><skipped/></testcase>
  </testsuite></testsuite></testsuites>`);
  expect(results([{ tests }])).toEqual([
    'passed Sum › 1 < 2',
    'failed Sum › carries',
    'skipped Sum › 007',
  ]);
});

test('each of several TAP streams is read, with its subtests', () => {
  const output = `> test
TAP version 14
# Subtest: sums
    ok 1 - adds
    not ok 2 - carries
    1..2
not ok 1 - sums # time=3ms
1..1
1..2
ok 1 rounds # SKIP slow
not ok 2 /copy/divides.sh
`;
  expect(results(tapRuns(output))).toEqual([
    'passed sums › adds',
    'failed sums › carries',
    'skipped rounds',
    'failed divides.sh',
  ]);
});

test('a run that is also printed or written in another format counts once', () => {
  const of = (...titles: string[]): RawRun => ({ tests: [{ titles, status: 'passed' }] });
  const other = of('SumTest', 'rounds');
  expect(withoutEchoes([of('sums', 'adds up')], [of('a.js > sums > adds up'), other])).toEqual([
    other,
  ]);
});
