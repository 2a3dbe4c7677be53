import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  scratchDir,
  scratchRepository,
  testWithSandbox,
  tool,
  writeFiles,
} from '@citadel/test-kit';
import { checkCommit, createOrder, discardJob, JobError, mergeJob, runJob } from '../src';
import { finishedJob, read, runWith, setUp } from './fixture';

const finish = tool('mcp__citadel__finish_spec', { outcome: 'done', summary: 'Done.' });

testWithSandbox(
  'a folder, a spec and a runner are enough, and the records cannot be written',
  async () => {
    const { dir, git } = scratchRepository({ answer: '1', Makefile: 'test:\n\tgrep 2 answer\n' });
    const { order: given, host, model } = await setUp(dir);
    const homeDir = scratchDir();
    const order = await createOrder(dir, given.spec, { homeDir });
    const guarded = [homeDir, order.dir, order.stateDir, dir].map((path) => join(path, 'planted'));
    const command = `printf 2 > answer; touch ${guarded.map((path) => `'${path}'`).join(' ')}; true`;
    model.on('Implement spec', tool('Bash', { command }), finish);

    const { outcome, evidence } = await runJob(JSON.parse(JSON.stringify(order)), {
      runner: host.runner,
    });
    expect([outcome, evidence.checks[0]?.verdict]).toEqual(['passed', 'fixed']);
    expect(guarded.filter((path) => existsSync(path))).toEqual([]);
    await mergeJob(order, { commit: evidence.commit }, { runner: host.runner });
    expect([read(dir, 'answer'), git('status', '--short')]).toEqual(['2', '']);
  },
);

test("a new order continues the spec's kept job, and starts afresh once that is discarded", async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const { order: given, host } = await setUp(dir);
  const homeDir = scratchDir();
  const create = () => createOrder(dir, given.spec, { homeDir });
  await runWith(await create(), host, { first: '' });
  const more = { ...(await create()), followUp: 'More' };
  expect((await runWith(more, host, { second: '' })).paths).toEqual(['first', 'second']);
  await discardJob(await create());
  expect((await runWith(await create(), host, { third: '' })).paths).toEqual(['third']);
});

test('where no job can start, making the order throws the code and the mend', async () => {
  const { dir } = scratchRepository();
  const { spec } = (await setUp(dir)).order;
  const errorOf = (folder: string) =>
    createOrder(folder, spec, { homeDir: scratchDir() }).catch((error) => error);
  expect(await errorOf(dir)).toBeInstanceOf(JobError);
  expect(await errorOf(dir)).toMatchObject({ code: 'no-commit' });
  expect(await errorOf(join(dir, 'missing'))).toMatchObject({ code: 'no-project' });
});

test("by default, the secrets are those of the project's env files", async () => {
  const { dir } = scratchRepository({ '.gitignore': '.env' });
  const line = 'STRIPE_SECRET_KEY=sk_live_51Hx9TqLm4Zr8Wc2Vb7Nd';
  writeFiles(dir, { '.env': line });
  const { order, host } = await setUp(dir);
  const { evidence } = await runWith(order, { runner: host.runner }, { copy: line });
  expect(evidence.changes?.secrets).toEqual(['copy']);
});

test("the host's tools are served with the settings of the work copy", async () => {
  const { order, host, model, copy } = await setUp(scratchRepository({ answer: '1' }).dir);
  const tools = (role, { cwd }) => [
    {
      name: 'where',
      description: 'Says where.',
      input: { type: 'object' },
      handler: async () => ({ text: `${role} in ${cwd}` }),
    },
  ];
  model.on('Implement spec', tool('mcp__citadel__where', {}), finish);
  await runJob(order, { ...host, tools });
  expect(model.requests[1]?.toolResults[0]?.text).toBe(`developer in ${copy}`);
});

test('checks run on a commit from JSON to JSON, whatever is checked out', async () => {
  const { dir, git, commit } = scratchRepository({ answer: '1' });
  const request = {
    commit: git('rev-parse', 'HEAD'),
    setup: ['cp answer made'],
    checks: ['cat made', 'exit 3'],
    timeoutMs: 60_000,
  };
  commit({ answer: '2' });
  const machine = { runner: (await setUp(dir)).host.runner, projectDir: dir, dir: scratchDir() };
  const report = await checkCommit(request, machine);
  expect(JSON.parse(JSON.stringify(report))).toMatchObject({
    outcome: 'ran',
    runs: [{ run: { result: 'passed', output: '1' } }, { run: { result: 'failed', exitCode: 3 } }],
  });
  expect(await checkCommit({ ...request, setup: ['false'] }, machine)).toMatchObject({
    outcome: 'setup-failed',
    failed: { command: 'false' },
  });
});

describe('a bug', () => {
  const bug = new TypeError('x is not a function');
  const failingAt = (step: string, errors: unknown[]) => ({
    onError: (error: unknown) => errors.push(error),
    emit(event) {
      if (event.text?.startsWith(step)) throw bug;
    },
  });

  test.each([
    ['Preparing', { outcome: 'failed', code: 'unexpected', reason: bug.message }],
    ['Checking:', { outcome: 'failed', code: 'unexpected' }],
    ['Reviewing', { outcome: 'failed', code: 'unexpected' }],
  ])('in the step %s reaches the host whole', async (step, expected) => {
    const { order, host } = await setUp(scratchRepository({ a: '1' }).dir, { checks: ['true'] });
    const errors: unknown[] = [];
    const result = await runWith(order, { ...host, ...failingAt(step, errors) }, { a: '2' });
    expect([result, errors]).toMatchObject([expected, [bug]]);
  });

  test('that shows while the job is stopped does too', async () => {
    const { order, host, stop } = await setUp(scratchRepository({ a: '1' }).dir);
    const errors: unknown[] = [];
    stop.abort();
    const result = await runWith(order, { ...host, ...failingAt('Preparing', errors) }, {});
    expect([result.outcome, errors]).toEqual(['stopped', [bug]]);
  });

  test('in a merge does too, and a fault that the user can mend does not', async () => {
    const owner = scratchRepository({ a: '1' });
    const job = await finishedJob(owner.dir, { a: '2' }, { checks: ['true'] });
    const errors: unknown[] = [];
    const merge = (step: string) =>
      mergeJob(job.order, job, { ...job.host, ...failingAt(step, errors) });
    owner.commit({ b: '' });
    expect(await merge('Checking')).toMatchObject({ code: 'unexpected' });
    writeFiles(owner.dir, { '.git/index.lock': '' });
    expect([await merge('No such step'), errors]).toMatchObject([{ code: 'git-busy' }, [bug]]);
  });
});
