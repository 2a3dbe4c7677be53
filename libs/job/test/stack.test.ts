import { dirname, join } from 'node:path';
import { readEvidence, writeEvidence } from '@citadel/spec-store';
import { scratchRepository } from '@citadel/test-kit';
import { createOrder, mergeJobs, stackResults, undoMerge } from '../src';
import { read, runWith, setUp, sh, type Work } from './fixture';

/** A repository, and a way to run jobs in it that share their evidence. */
async function project(checks: string[] = []) {
  const owner = scratchRepository({ shared: 'one\n' });
  const { order: sample, host, steps } = await setUp(owner.dir);
  const { stateDir } = sample;
  const options = { homeDir: dirname(stateDir), stateDir, checks, setup: [] };

  async function job(id: string, work: Work, spec = {}, more = {}) {
    const order = await createOrder(owner.dir, { ...sample.spec, id, title: id, ...spec }, options);
    return { order, ...(await runWith({ ...order, ...more }, host, work)) };
  }
  const merge = async (...jobs) => (await mergeJobs(jobs, host)).map(({ outcome }) => outcome);
  const log = () => owner.git('log', '--reverse', '--format=%s').split('\n').slice(1);
  return { owner, host, stateDir, steps, job, merge, log };
}

test('results stack, each with its own diff, and land as one commit each', async () => {
  const { owner, job, merge, log, steps } = await project(['test -f shared']);
  const a = await job('a', { a: 'a' });
  const b = await job('b', { b: 'b' });
  const c = await job('c', (cwd) => sh(cwd, 'cat a b > c'), { after: ['a', 'b'] });
  expect([c.paths, log()]).toEqual([['c'], []]);
  expect(c.evidence.base.stack).toMatchObject({
    onto: owner.git('rev-parse', 'main'),
    results: [
      { specId: 'a', commit: a.commit },
      { specId: 'b', commit: b.commit },
    ],
  });

  expect(await merge(a, c)).toEqual(['merged', 'base-not-merged']);
  const before = steps().length;
  expect(await merge(b, c)).toEqual(['merged', 'merged']);
  // What lands is the tree of c, which has passed.
  expect(steps().slice(before)).toEqual([]);
  expect([log(), read(owner.dir, 'c')]).toEqual([['a', 'b', 'c'], 'ab']);
  await undoMerge(b.order);
  expect(owner.git('ls-files')).toBe('a\nc\nshared');
});

test('a result is moved over with no developer, unless a check fails or it conflicts', async () => {
  const { job, merge, stateDir } = await project();
  const onA = { after: ['a'], checks: ['! grep -q bad a || test -f mended'] };
  const change = (files) => job('a', files, {}, { followUp: JSON.stringify(files) });
  await job('a', { a: 'first' });
  const first = await job('b', { shared: 'by b\n' }, onA);
  const review = { outcome: 'reviewed', verdicts: [], summary: 'Fine.' } as any;
  await writeEvidence(stateDir, { ...first.evidence, review });

  const a = await change({ a: 'second' });
  const moved = await job('b', {}, onA);
  expect(moved).toMatchObject({ outcome: 'passed', prompts: [], paths: ['shared'] });
  expect(moved.evidence).toMatchObject({ base: { commit: a.commit }, review });
  expect(moved.evidence.checks).toMatchObject([{ after: { result: 'passed' } }]);

  await change({ a: 'bad' });
  const mended = await job('b', { mended: '' }, onA);
  expect(mended.prompts).toEqual([expect.stringContaining('What failed last time')]);
  expect(mended.evidence.review.outcome).toBe('no-verdict');

  await writeEvidence(stateDir, { ...a.evidence, outcome: 'running' });
  await expect(job('b', {}, onA)).rejects.toMatchObject({ code: 'cannot-stack' });

  const last = await change({ shared: 'by a\n' });
  expect(await merge(last, mended)).toEqual(['merged', 'base-not-merged']);
  const resolved = await job('b', { shared: 'by both\n' }, onA);
  expect(resolved.prompts).toEqual([expect.stringContaining('Conflicts to resolve')]);
  expect([resolved.evidence.base.stack, await merge(resolved)]).toEqual([undefined, ['merged']]);
});

test('what conflicts or is in the way is left out with all on top, and the rest lands', async () => {
  const { owner, job, merge, log, stateDir } = await project();
  const a = await job('a', { shared: 'by a\n' });
  const b = await job('b', { shared: 'by b\n' });
  const c = await job('c', { c: '' }, { after: ['b'] });
  const [d, e] = [await job('d', { d: 'theirs' }), await job('e', { e: '' })];
  expect(await stackResults({ projectDir: owner.dir, stateDir }, 'main', ['e', 'a', 'b'])).toEqual({
    outcome: 'clash',
    specId: 'b',
    with: ['a'],
    files: ['shared'],
  });

  sh(owner.dir, 'echo mine > d');
  const outcomes = ['merged', 'conflict', 'base-not-merged', 'edits-in-the-way', 'merged'];
  expect([await merge(a, b, c, d, e), log()]).toEqual([outcomes, ['a', 'e']]);
});

test('if the combination fails nothing lands, and the result at fault is found', async () => {
  const { job, merge, log, stateDir } = await project();
  const a = await job('a', { a: '' }, { checks: ['test ! -f b'] });
  const [b, d] = [await job('b', { b: '' }), await job('d', { d: '' })];
  const c = await job('c', { c: '' }, { after: ['b'] });
  const outcomes = ['held-back', 'checks-failed', 'base-not-merged', 'held-back'];
  expect([await merge(a, b, c, d), log()]).toEqual([outcomes, []]);
  expect((await readEvidence(stateDir, 'a')).combination).toBeUndefined();
  expect([await merge(a, d), log()]).toEqual([
    ['merged', 'merged'],
    ['a', 'd'],
  ]);
});

test.each(['before', 'after'])(
  'a merge of several that is cut %s the branch moves lands each once',
  async (moment) => {
    const { owner, job, merge, log, stateDir } = await project();
    const a = await job('a', { a: '' });
    const b = await job('b', { b: '' }, { after: ['a'] });
    for (const { evidence, commit } of moment === 'after' ? [a, b] : [a]) {
      await writeEvidence(stateDir, { ...evidence, landing: { how: 'merged', commit } });
    }
    if (moment === 'after') owner.git('merge', '--ff-only', b.commit);
    await merge(a, b);
    expect([log(), owner.git('status', '--short')]).toEqual([['a', 'b'], '']);
    expect(await merge(a, b)).toEqual(['already-merged', 'already-merged']);
  },
);

test("the owner's commits beneath and on top land, and a rebase leaves a result its own change", async () => {
  const { owner, job, merge, log } = await project();
  const a = await job('a', { a: '' });
  const b = await job('b', { b: '' }, { after: ['a'] });
  owner.commit({ later: '' }, 'Later');
  for (const { evidence } of [a, b]) {
    owner.git('switch', '--quiet', evidence.branch);
    owner.commit({ [`mine-${evidence.specId}`]: '' }, 'Mine');
  }
  owner.git('rebase', '--quiet', 'main');
  owner.git('switch', '--quiet', 'main');

  const again = await runWith(
    { ...b.order, followUp: 'Go on.' },
    (await setUp(owner.dir)).host,
    {},
  );
  expect(again.paths).toEqual(['b', 'mine-b']);
  expect(await merge(a, { ...b, commit: again.commit })).toEqual(['merged', 'merged']);
  expect([log(), read(join(owner.dir, 'mine-a'))]).toEqual([['Later', 'a', 'b'], '']);
});
