import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readEvidence, writeEvidence } from '@citadel/spec-store';
import { scratchDir, scratchRepository, writeFiles } from '@citadel/test-kit';
import type { JobOrder } from '../src';
import { finishedJob, merge, read, runWith, setUp } from './fixture';

const revised = (order: JobOrder): JobOrder => ({
  ...order,
  spec: { ...order.spec, revision: 2, approach: 'Use the helper.' },
  catchUp: true,
});

type Fixture = Awaited<ReturnType<typeof setUp>>;
const work = ({ order, host }: Fixture) => runWith(order, host, { answer: '2' });

const PHASES: Record<string, (job: Fixture) => Promise<unknown>> = {
  'never began': async () => undefined,
  'failed in setup': ({ order, host }) => runWith({ ...order, setup: ['false'] }, host, {}),
  'changed nothing': ({ order, host }) => runWith(order, host, {}),
  'failed its checks': ({ order, host }) =>
    runWith({ ...order, spec: { ...order.spec, checks: ['false'] } }, host, { answer: '2' }),
  passed: work,
  'was cut off in review': async (job) => {
    const { evidence } = await work(job);
    await writeEvidence(job.order.stateDir, { ...evidence, outcome: 'interrupted' });
  },
  'lost its work copy': async (job) => {
    await work(job);
    rmSync(job.copy, { recursive: true });
  },
};

test.each(Object.keys(PHASES))(
  'a job that %s takes a revised spec to the new base',
  async (phase) => {
    const owner = scratchRepository({ answer: '1' });
    const job = await setUp(owner.dir);
    await PHASES[phase](job);
    const commit = owner.commit({ helper: 'help' });
    const hadWork = !/never|setup|nothing/.test(phase);
    const { evidence, paths, prompts } = await runWith(revised(job.order), job.host, (cwd) =>
      writeFiles(cwd, { uses: read(cwd, 'helper') }),
    );
    expect(evidence).toMatchObject({ outcome: 'passed', revision: 2, base: { commit } });
    expect(paths).toEqual(hadWork ? ['answer', 'uses'] : ['uses']);

    const [prompt] = prompts;
    const wasBriefed = !/never|setup/.test(phase);
    expect(prompt).toContain('Use the helper.');
    expect(prompt).not.toMatch(/What failed last time|Go on with the job/);
    expect(prompt.includes('has been revised')).toBe(wasBriefed);
    expect(prompt.includes('Earlier work')).toBe(hadWork);
    expect(prompt.includes('latest commit')).toBe(wasBriefed);
  },
);

test('nothing is said of a new base when the branch has not moved, or outside git', async () => {
  for (const dir of [scratchRepository({ answer: '1' }).dir, scratchDir()]) {
    const job = await finishedJob(dir, { answer: '2' });
    const { prompts } = await runWith(revised(job.order), job.host, {});
    expect(prompts).toEqual([expect.not.stringContaining('latest commit')]);
  }
});

test('with no work yet, a setup that fails on the new base ends the job', async () => {
  const owner = scratchRepository({ answer: '1' });
  const job = await finishedJob(owner.dir, {}, { setup: ['test ! -e broken'] });
  owner.commit({ broken: '' });
  expect(await runWith(revised(job.order), job.host, {})).toMatchObject({
    code: 'setup-failed',
    prompts: [],
  });
});

describe('a job that 0.1.0 stored', () => {
  async function storedByOldVersion(accepted: boolean) {
    const { dir } = scratchRepository({ answer: '1' });
    const job = await finishedJob(
      dir,
      { answer: '2' },
      { setup: ['touch made'], checks: ['true'] },
    );
    const { order } = job;
    const { before } = JSON.parse(readFileSync(join(order.dir, 'job.json'), 'utf8'));
    const old = {
      base: order.base,
      start: order.base.commit,
      inferred: { checks: [], setup: [] },
      prepared: true,
      litter: { made: ['made'], ignored: [], changed: [] },
      before,
      conflicts: [],
      briefed: true,
      accepted,
    };
    writeFiles(order.dir, { 'job.json': JSON.stringify(old) });
    const evidence = await readEvidence(order.stateDir, order.spec.id);
    await writeEvidence(order.stateDir, { ...evidence, outcome: 'interrupted' });
    return job;
  }

  test('goes on in its work copy and thread', async () => {
    const job = await storedByOldVersion(false);
    writeFiles(job.copy, { uncaptured: '' });
    const again = await runWith(job.order, job.host, {});
    expect(again.prompts).toEqual([expect.stringMatching(/^Go on with the job/)]);
    expect([again.paths, again.evidence.changes?.leftOut]).toEqual([['answer', 'uncaptured'], []]);
    expect(await merge({ ...job, ...again })).toMatchObject({ outcome: 'merged' });
  });

  test('needs no more of the developer once it was accepted', async () => {
    const job = await storedByOldVersion(true);
    expect(await runWith(job.order, job.host, {})).toMatchObject({
      outcome: 'passed',
      prompts: [],
    });
  });
});
