import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isReadyToMerge, passesSurely } from '@citadel/spec-store';
import { scratchDir, scratchRepository, testWithSandbox, writeFiles } from '@citadel/test-kit';
import { excerpt, tryChecks } from '../../src';
import { Shell } from '../../src/checks/commands';
import { compareRuns } from '../../src/checks/compare';
import { readProgress } from '../../src/record/progress';
import { finishedJob, setUp } from '../fixture';

const tap = (...results: string[]) =>
  `TAP version 13\n${results.map((line, at) => line.replace('ok', `ok ${at + 1} -`)).join('\n')}\n1..${results.length}\n`;
const OLD = tap('ok adds', 'not ok carries');
const LINT = 'a.ts(3,7): error TS2322: Type\n';

/** What is made of a check that prints `before` on the base and `after` on the result. */
async function compared(command: string, before: string, after: string, exitCode = 1) {
  const printing = (output: string) => {
    const exec = async () => ({ outcome: 'exited', exitCode, output, durationMs: 0 }) as const;
    const cwd = scratchDir();
    return new Shell({ projectDir: cwd, cwd }, 1000, { runner: { exec } }).run(command);
  };
  const runs = { before: [await printing(before)], after: [await printing(after)] };
  return compareRuns({ spec: {}, base: {} }, { checks: [command] }, runs)[0];
}

describe('a check that failed on the base', () => {
  test.each([
    [
      'with the same failure and a new test is excused',
      OLD,
      tap('ok new', 'ok adds', 'not ok carries'),
      'already-failing',
    ],
    [
      'with the same error after its tests is excused',
      tap('ok adds') + LINT,
      tap('ok adds', 'ok an error') + LINT.replace('3', '9'),
      'already-failing',
    ],
    ['with a new failure is worse', OLD, tap('not ok adds', 'not ok carries'), 'worse'],
    [
      'with a test that no longer runs is worse',
      OLD,
      tap('ok adds # SKIP', 'not ok carries'),
      'worse',
    ],
    ['that no longer reaches its tests is worse', OLD, 'SyntaxError', 'worse'],
    ['with one more error beside its tests is worse', OLD + LINT, OLD + LINT + LINT, 'worse'],
    [
      'where no test passed shows nothing',
      tap('not ok carries'),
      `${tap('not ok carries')}\n`,
      'inconclusive',
    ],
    ['that runs no tests shows nothing', LINT, `${LINT}\n`, 'inconclusive'],
    [
      'that bails out shows nothing',
      `${OLD}Bail out!\n`.replace('1..2\n', ''),
      `\n${OLD}`.replace('1..2\n', 'Bail out!\n'),
      'inconclusive',
    ],
    [
      'before the end of a chain shows nothing',
      `> tape && tsc\n${OLD}`,
      `> tape && tsc\n\n${OLD}`,
      'inconclusive',
    ],
  ])('%s', async (_, before, after, verdict) => {
    expect(await compared('npm test', before, after)).toMatchObject({
      verdict,
      blocks: verdict !== 'already-failing',
    });
  });

  test.each([
    ['pnpm -r test', OLD, true],
    ['pnpm -r --no-bail test', OLD, false],
    ['turbo run test', OLD, true],
    ['run-s test:*', OLD, true],
    ['make test', OLD, true],
    ['tsc && tape', OLD, false],
    ['tape && tsd', tap('ok adds') + LINT, false],
    ['tape && tsc && tape e2e', tap('ok adds') + LINT, true],
  ])('through %s blocks only if later steps may be left out', async (script, printed, blocks) => {
    const output = `> ${script}\n${printed}`;
    expect(await compared('npm test', output, output)).toMatchObject({ blocks });
  });
});

testWithSandbox('a new failure in the middle of 1,200 tests is found and shown', async () => {
  const { dir } = scratchRepository({
    'broken.json': '[3]',
    'a.test.js': `for (let n = 0; n < 1200; n++) require('node:test')('case ' + n, () => {
      if (require('./broken.json').includes(n)) throw new Error('wrong at ' + n);
    });`,
  });
  const { evidence, replies } = await finishedJob(
    dir,
    { 'broken.json': '[3, 600]' },
    { checks: ['node --test'] },
  );
  const [check] = evidence.checks;
  expect(check).toMatchObject({
    verdict: 'worse',
    note: 'Did not fail on the base: a.test.js › case 600',
    after: { tests: { passed: 1198, failed: 2, skipped: 0 } },
  });
  expect(excerpt(check.after.output, 600, check.culprit)).toContain('wrong at 600');
  expect(replies[0]).toContain('wrong at 600');
  expect(JSON.stringify(evidence).length).toBeLessThan(25_000);
});

testWithSandbox(
  'nine AVA failures in front of an old error of another tool are found',
  async () => {
    const ava = join(process.cwd(), 'node_modules/ava/entrypoints');
    const { dir } = scratchRepository({
      'package.json': {},
      'answer.json': '1',
      'test.js': `for (let n = 0; n < 9; n++) require('${ava}/main.cjs')('case ' + n, (t) => t.is(require('./answer.json'), 1));`,
    });
    const command = `node ${ava}/cli.mjs && { echo '  ✖  3:0  Parameter type is too wide'; false; }`;
    const { evidence } = await finishedJob(dir, { 'answer.json': '2' }, { checks: [command] });
    expect(evidence.checks).toMatchObject([
      { verdict: 'worse', blocks: true, note: expect.stringContaining('and 4 more') },
    ]);
  },
);

describe('a check that exits with 0', () => {
  const GOOD = tap('ok adds', 'ok carries');

  test.each([
    ['blocks if a test has broken', GOOD, OLD, 'though these fail: carries'],
    ['blocks if its tests break off', GOOD, 'TAP version 13\nok 1 - adds\n', 'not run: carries'],
    ['blocks if it runs no test any more', GOOD, '', 'not run: adds, carries'],
  ])('%s', async (_, before, after, note) => {
    expect(await compared('npm test', before, after, 0)).toMatchObject({
      verdict: 'broken',
      blocks: true,
      note: expect.stringContaining(note),
    });
  });

  test('may rename or drop a test', async () => {
    expect(passesSurely(await compared('npm test', GOOD, tap('ok sums'), 0))).toBe(true);
  });

  test('with an old failure does not block, and does not pass surely', async () => {
    const check = await compared('npm test', OLD, OLD, 0);
    expect([check.blocks, passesSurely(check)]).toEqual([false, false]);
  });
});

describe('a linter that failed on the base', () => {
  const SYNTAX = "a.ts(1,1): error TS1005: ';' expected.\n";
  const CHAIN = `> eslint . && tsc\n${LINT}`;

  test.each([
    ['with the same errors is excused', LINT + LINT, LINT.replace('3', '9'), 'already-failing'],
    ['with one more is worse', LINT, LINT + LINT, 'worse'],
    ['that now crashes shows nothing', LINT, 'Oops!', 'inconclusive'],
    ['that stops at a syntax error shows nothing', SYNTAX, SYNTAX, 'inconclusive'],
    ['in a chain shows nothing', CHAIN, CHAIN, 'inconclusive'],
  ])('%s', async (_, before, after, verdict) => {
    expect(await compared('cd web && npm run lint', before, after)).toMatchObject({
      verdict,
      blocks: verdict !== 'already-failing',
    });
  });

  testWithSandbox('lets a harmless change pass, once the base has failed twice', async () => {
    const { dir } = scratchRepository({
      'package.json': { scripts: { lint: 'cat findings; false' } },
      findings: LINT,
    });
    expect(await finishedJob(dir, { harmless: '' }, { checks: ['npm run lint'] })).toMatchObject({
      outcome: 'passed',
      evidence: { checks: [{ verdict: 'already-failing' }] },
    });
  });
});

test('a failure on the base that 0.1.0 stored is forgotten, since it came without its tests', async () => {
  const ran = (result: string) => ({ command: result, run: { result }, failures: [] });
  const litter = { made: [], changed: [], ignored: [] };
  const dir = scratchDir({ 'job.json': { litter, before: [ran('passed'), ran('failed')] } });
  expect((await readProgress({ dir })).before).toEqual([ran('passed')]);
});

describe('a check that cannot work on the base', () => {
  testWithSandbox('is reported to the owner, and costs no tries', async () => {
    const { dir } = scratchRepository({ answer: '1' });
    const job = await finishedJob(dir, { answer: '2' }, { checks: ['no-such-tool --check'] });
    expect(job.events.find(({ type }) => type === 'hindrance')).toMatchObject({
      command: 'no-such-tool --check',
      cause: { kind: 'tool', text: expect.stringContaining('no-such-tool is not installed') },
    });
    expect(job.replies).toEqual([expect.stringContaining('kept for the owner')]);
    expect(job).toMatchObject({
      outcome: 'checks-failed',
      evidence: { checks: [{ verdict: 'cannot-work', blocks: true }] },
    });
  });

  testWithSandbox('is not excused by those of its tests that pass', async () => {
    const { dir } = scratchRepository({ report: `${OLD}connect ECONNREFUSED 127.0.0.1:5432` });
    const { evidence } = await finishedJob(dir, { answer: '2' }, { checks: ['cat report; false'] });
    expect(evidence.checks).toMatchObject([
      { verdict: 'cannot-work', blocks: true, after: { cause: { port: 5432 } } },
    ]);
  });

  testWithSandbox('can be mended by the job', async () => {
    const { dir } = scratchRepository({ 'check.sh': 'no-such-tool' });
    const job = await finishedJob(dir, { 'check.sh': 'true' }, { checks: ['sh check.sh'] });
    expect(job.outcome).toBe('passed');
  });
});

describe('chance', () => {
  /** Fails while `unlucky` exists, which is no part of any commit, and once `broken` does. */
  function unreliable() {
    const outside = scratchDir({ unlucky: '' });
    const { dir } = scratchRepository({
      'check.sh': `echo 1..2; echo ok 1 adds
        if [ -e "$1" -o -e broken ]; then echo not ok 2 carries; exit 1; fi; echo ok 2 carries`,
    });
    const changes = { checks: [`sh check.sh ${join(outside, 'unlucky')}`], cacheDir: scratchDir() };
    return { dir, changes, outside, turnLucky: () => rmSync(join(outside, 'unlucky')) };
  }

  testWithSandbox('on the base excuses no real failure, even from the cache', async () => {
    const { dir, changes, turnLucky } = unreliable();
    await finishedJob(dir, { harmless: '' }, changes);
    turnLucky();
    const { evidence } = await finishedJob(dir, { broken: '' }, changes);
    expect(evidence.checks).toMatchObject([
      { verdict: 'broken', blocks: true, note: expect.stringContaining('failed, and then passed') },
    ]);
    const next = await finishedJob(dir, { harmless: '' }, changes);
    expect(next.evidence.checks).toMatchObject([{ verdict: 'passed-all-along' }]);
  });

  testWithSandbox('that fails a result and then passes it makes the check flaky', async () => {
    const { dir, changes, outside, turnLucky } = unreliable();
    turnLucky();
    // So that the base is known before luck turns.
    await finishedJob(dir, {}, changes);
    const work = async (cwd: string, finish: () => Promise<unknown>) => {
      writeFiles(cwd, { harmless: '' });
      writeFiles(outside, { unlucky: '' });
      await finish();
      turnLucky();
    };
    const { evidence } = await finishedJob(dir, work, changes);
    expect(evidence).toMatchObject({
      outcome: 'passed',
      checks: [{ verdict: 'flaky', note: expect.stringContaining('carries') }],
    });
    const review = { outcome: 'reviewed', verdicts: [], summary: '' } as const;
    expect(isReadyToMerge({ ...evidence, review })).toBe(false);
  });
});

testWithSandbox(
  'a trial runs the committed project as a job would, and leaves the folder alone',
  async () => {
    const { dir, git } = scratchRepository({
      Makefile: 'test:\n\ttouch made; test ! -e uncommitted',
    });
    writeFiles(dir, { uncommitted: '' });
    const { host } = await setUp(dir);
    expect(await tryChecks(dir, host)).toMatchObject([{ command: 'make test', result: 'passed' }]);
    expect(await tryChecks(dir, { ...host, setup: ['no-such-tool'] })).toMatchObject([
      { purpose: 'setup', cause: { kind: 'tool' } },
    ]);
    expect(git('status', '--porcelain')).toBe('?? uncommitted');
  },
);
