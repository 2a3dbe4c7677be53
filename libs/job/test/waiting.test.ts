import { join } from 'node:path';
import { scratchDir, scratchRepository, tool, until, writeFiles } from '@citadel/test-kit';
import { mergeJobs, runJob } from '../src';
import { finishedJob, merge, runWith, setUp } from './fixture';

const finish = tool('mcp__citadel__finish_spec', { outcome: 'done', summary: '' });

/** The host, with each command held back until `isDue` says yes to it. */
const holding = (host, isDue: (command: string) => unknown) => ({
  ...host,
  runner: {
    ...host.runner,
    exec: async (command, options) => {
      await until(() => options.signal.aborted || isDue(command));
      return host.runner.exec(command, options);
    },
  },
});

describe('beside the developer', () => {
  test('setup runs before its first command, and what the base shows reaches it later', async () => {
    const { dir } = scratchRepository({ answer: '1' });
    const changes = { setup: ['echo ready > made'], checks: ['no-such-tool'] };
    const { order, host, model, events } = await setUp(dir, changes);
    const isHindered = () => events.some(({ type }) => type === 'hindrance');
    model.on(
      'Implement spec',
      tool('Bash', { command: 'cat made; echo 2 > answer' }),
      () => until(isHindered).then(() => tool('Bash', { command: 'true' })),
      finish,
    );
    const turnsBefore = (command: string) => (command === 'no-such-tool' ? 2 : 1);

    const { evidence } = await runJob(
      order,
      holding(host, (command) => model.requests.length >= turnsBefore(command)),
    );

    expect(model.requests[1].toolResults[0].text).toBe('ready');
    expect(JSON.stringify(model.requests.at(-1).messages)).toMatch(
      /from Citadel.*cannot work on the base.*no-such-tool.*Made by setup.*- made/,
    );
    expect(evidence.changes.files).toMatchObject([{ path: 'answer' }]);
    expect(evidence.amendments).toBeUndefined();
  });

  test.each([
    ['an install', { setup: ['npm ci'], checks: ['true'] }],
    ["Cargo's dependencies", { setup: [], checks: ['cargo test'] }],
  ])('it reads during %s, and the base is checked meanwhile', async (_, changes) => {
    const manifests = { 'package.json': '{}', 'Cargo.toml': '[dependencies]\nrates = "1"' };
    const { order, host, stop } = await setUp(scratchRepository(manifests).dir, changes);
    const seen = new Set<string>();
    const emit = ({ type }) => type === 'run' && seen.add('developer');
    const dispatch = ({ here }) => (seen.add('base'), here());
    const neverReady = holding({ ...host, emit, dispatch }, () => seen.size === 2 && stop.abort());

    expect(await runWith(order, neverReady, {})).toMatchObject({ outcome: 'stopped' });
  });

  test('a job that is stopped before the base is known keeps its work, and checks the base next time', async () => {
    const { dir } = scratchRepository({ answer: '1' });
    const { order, host, stop } = await setUp(dir, { checks: ['date > report; grep 2 answer'] });
    const stopped = await runWith(
      order,
      holding(host, () => false),
      (cwd) => {
        writeFiles(cwd, { answer: '2' });
        stop.abort();
        throw stop.signal.reason;
      },
    );
    expect(stopped).toMatchObject({ outcome: 'stopped', paths: ['answer'] });

    const resumed = await runWith(order, { ...host, signal: undefined }, { report: 'today' });
    expect(resumed).toMatchObject({
      paths: ['answer'],
      evidence: { checks: [{ verdict: 'fixed' }] },
    });
  });
});

describe('a tree is checked once', () => {
  const checking = (steps: string[]) => steps.filter((step) => step.startsWith('Checking'));

  test('a result serves as the next base, under any commit, and a plan merges with no run', async () => {
    const owner = scratchRepository({ answer: '1' });
    const shared = { cacheDir: scratchDir(), stateDir: scratchDir(), checks: ['date > report'] };
    const job = (id: string, work, more = {}) =>
      finishedJob(owner.dir, work, {
        ...shared,
        dir: join(scratchDir(), id),
        spec: { id },
        ...more,
      });
    await merge(await job('a', { answer: '2' }));

    const b = await job('b', { answer: '3', report: 'left by a check' });
    const results = [{ specId: 'b', from: b.order.base.commit, commit: b.commit }];
    const base = { branch: 'main', commit: b.commit, stack: { onto: results[0].from, results } };
    const c = await job('c', { other: '1' }, { base });
    const merged = await mergeJobs([b, c], c.host);

    expect([b.paths, merged.map(({ outcome }) => outcome)]).toEqual([
      ['answer'],
      ['merged', 'merged'],
    ]);
    expect(checking([...b.steps(), ...c.steps()])).toEqual([
      'Checking: date > report',
      'Checking: date > report',
    ]);
  });

  test('a job that was cut off in its proof does not run the checks again', async () => {
    const expecting = (answer: string) => ({
      answer,
      'test/run.sh': `echo 1..1; grep -q ${answer} answer && echo ok 1 answers`,
    });
    const { dir } = scratchRepository(expecting('1'));
    const changes = { checks: ['sh test/run.sh'], spec: { proof: 'new-tests' } };
    const { order, host, stop, steps } = await setUp(dir, changes);
    const emit = (event) => event.text?.startsWith('Running the old tests') && stop.abort();
    const cut = await runWith(order, { ...host, emit }, expecting('2'));
    expect([cut.outcome, cut.evidence.proof]).toEqual(['stopped', undefined]);

    const { outcome, evidence } = await runWith(order, { ...host, signal: undefined }, {});

    expect([outcome, checking(steps())]).toEqual(['passed', []]);
    expect(evidence).toMatchObject({
      proof: { kind: 'new-tests' },
      checks: [{ verdict: 'passed-all-along' }],
    });
  });
});
