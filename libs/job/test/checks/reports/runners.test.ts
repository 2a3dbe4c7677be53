import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, onCleanUp, scratchDir, testWithSandbox, writeFiles } from '@citadel/test-kit';
import { createRunner } from '@citadel/worker-runner';
import { execWithReport, idOf } from '../../../src/checks/reports';

const BIN = join(process.cwd(), 'node_modules/.bin');

async function run(files: Files, command: string, folder = '.') {
  const cwd = join(scratchDir(), "it's a project");
  writeFiles(cwd, files);
  const runner = createRunner({ env: { PATH: `${BIN}:${process.env.PATH}`, HOME: scratchDir() } });
  onCleanUp(() => runner.close());
  const ran = await execWithReport(runner, command, { cwd, projectDir: join(cwd, folder) });
  const results = ran.report.tests.map((test) => `${test.status} ${idOf(test)}`).sort();
  return { ...ran, results, cwd, plainly: () => runner.exec(command, { cwd }) };
}

const SUITE = `describe('sums', () => {
  it('adds', () => {});
  it('adds', () => {});
  it('carries', () => { throw new Error('no'); });
  it.skip('rounds', () => {});
});`;
const RESULTS = [
  'failed a.test.js › sums › carries',
  'passed a.test.js › sums › adds',
  'passed a.test.js › sums › adds (2)',
  'skipped a.test.js › sums › rounds',
];
const NODE_TEST = `const { describe, it } = require('node:test');\n`;

testWithSandbox('a report changes neither output nor exit code, and leaves no file', async () => {
  const ran = await run({ 'a.test.js': NODE_TEST + SUITE }, 'node --test');
  const plain = await ran.plainly();
  const timeless = (output: string) => output.replace(/\d+(\.\d+)?/g, '0');
  expect(ran.results).toEqual(RESULTS);
  expect([ran, plain]).toMatchObject([{ exitCode: 1 }, { exitCode: 1 }]);
  expect(timeless(ran.output)).toBe(timeless(plain.output));
  expect(readdirSync(ran.cwd)).toEqual(['a.test.js']);
});

testWithSandbox('runners report from behind scripts, even one that sets NODE_OPTIONS', async () => {
  const { results, report } = await run(
    {
      'package.json': { workspaces: ['packages/*'], scripts: { test: 'npm test --workspaces' } },
      'packages/a/package.json': { scripts: { test: 'true && node --import tsx --test a.ts' } },
      'packages/a/a.ts': `import test from 'node:test'; test('typed', (): void => {});`,
      'packages/a/node_modules/tsx/package.json': { exports: './index.mjs' },
      'packages/a/node_modules/tsx/index.mjs': `import ${JSON.stringify(join(BIN, '../tsx/dist/loader.mjs'))};`,
      'packages/b/package.json': { scripts: { test: 'NODE_OPTIONS=--no-warnings jest' } },
      'packages/b/a.test.js': SUITE,
      'packages/b/b.test.js': `require('./missing');`,
    },
    'npm test',
    'packages/b',
  );
  expect(results).toEqual([...RESULTS, 'failed b.test.js', 'passed ../a/a.ts › typed'].sort());
  expect(report).toMatchObject({ runs: 2, stoppedEarly: false });
});

testWithSandbox('vitest reports beside the reporters that its project has chosen', async () => {
  const config = `export default { test: { globals: true, reporters: ['tap-flat'] } };`;
  const ran = await run({ 'vitest.config.mjs': config, 'a.test.js': SUITE }, 'vitest run');
  expect(ran.results).toEqual(RESULTS);
  expect(ran.output).toContain('not ok 3 - a.test.js > sums > carries');
});

testWithSandbox('mocha reports, and says when it has bailed', async () => {
  const all = await run({ 'a.test.js': SUITE }, 'mocha a.test.js');
  const bailed = await run({ 'a.test.js': SUITE }, 'mocha --bail a.test.js');
  expect(all.results).toEqual(RESULTS);
  expect([all, bailed].map(({ report }) => report.stoppedEarly)).toEqual([false, true]);
});

testWithSandbox('AVA reports from threads and from processes', async () => {
  const files = {
    'package.json': {},
    'a.test.js': `const test = require(${JSON.stringify(join(BIN, '../ava/entrypoints/main.cjs'))});
      test('adds', (t) => t.pass());
      test('carries', (t) => t.fail());`,
    'b.test.js': `require('./missing');`,
  };
  for (const command of ['ava', 'ava --no-worker-threads']) {
    expect((await run(files, command)).results).toEqual([
      'failed a.test.js › carries',
      'failed b.test.js',
      'passed a.test.js › adds',
    ]);
  }
});

const testWithPytest = spawnSync('pytest', ['--version']).error ? test.skip : testWithSandbox;

testWithPytest('pytest and unittest report, even where a script sets PYTHONPATH', async () => {
  const files = {
    'check.sh': 'PYTHONPATH=. "$@"',
    'test_a.py': `import unittest
class Sums(unittest.TestCase):
    def test_adds(self): pass
    def test_carries(self): self.fail()
    @unittest.skip('slow')
    def test_rounds(self): pass`,
  };
  for (const command of ['pytest --junitxml=report.xml', 'sh check.sh python3 -m unittest']) {
    expect((await run(files, command)).results).toEqual([
      'failed test_a.py › Sums › test_carries',
      'passed test_a.py › Sums › test_adds',
      'skipped test_a.py › Sums › test_rounds',
    ]);
  }
});

testWithSandbox('a runner that a test starts on a fixture is not counted', async () => {
  const { results } = await run(
    {
      'fixture.js': NODE_TEST + SUITE,
      'a.test.js': `${NODE_TEST}it('sees a failure', () => {
        require('node:child_process').spawnSync(process.execPath, ['fixture.js']);
      });`,
    },
    'node --test',
  );
  expect(results).toEqual(['passed a.test.js › sees a failure']);
});

testWithSandbox('a runner that dies is known to have stopped early', async () => {
  const dies = `${NODE_TEST}it('dies', () => process.kill(process.pid, 'SIGKILL'));`;
  expect((await run({ 'a.js': dies }, 'node a.js')).report.stoppedEarly).toBe(true);
});

testWithSandbox('TAP is read from the middle of an output that is too long to keep', async () => {
  const { results } = await run(
    { README: '' },
    'seq 50000; printf "1..2\\nok 1 first\\nnot ok 2 second\\n"; seq 50000',
  );
  expect(results).toEqual(['failed second', 'passed first']);
});

testWithSandbox('a JUnit report counts only if the command wrote it', async () => {
  const xml = '<testsuite><testcase classname="a.SumTest" name="adds"/></testsuite>';
  const { results } = await run(
    { 'fixtures/old.xml': xml },
    'mkdir -p target/surefire-reports && sed s/adds/carries/ fixtures/old.xml > target/surefire-reports/TEST-a.xml',
  );
  expect(results).toEqual(['passed a.SumTest › carries']);
});
