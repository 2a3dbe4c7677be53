import { existsSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readEvidence, writeEvidence } from '@citadel/spec-store';
import { scratchDir, scratchRepository, until, writeFiles } from '@citadel/test-kit';
import { mergeJob, undoMerge } from '../src';
import { type Changes, finishedJob, read } from './fixture';

async function readyToMerge(changes?: Changes) {
  const owner = scratchRepository({ answer: '1\n', other: '1\n' });
  const job = await finishedJob(owner.dir, { answer: '2\n', added: 'new\n' }, changes);
  const merge = (anyway = false) => mergeJob(job.order, { commit: job.commit, anyway }, job.host);
  const state = () => [
    owner.git('rev-parse', 'main'),
    owner.git('status', '--short'),
    owner.git('diff', 'HEAD'),
  ];
  return {
    ...job,
    owner,
    merge,
    state,
    log: () => owner.git('log', '--format=%s', 'main').split('\n'),
  };
}

test('a merge lands the reviewed tree as one commit that names the spec, however often it is pressed', async () => {
  const { owner, merge, commit, order, log } = await readyToMerge();
  writeFiles(owner.dir, { other: 'staged\n' });
  owner.git('add', 'other');
  // A file that was only saved again is no edit.
  utimesSync(join(owner.dir, 'answer'), 1, 1);
  const results = await Promise.all([merge(), merge(), merge()]);
  expect(results.map(({ outcome }) => outcome)).toEqual([
    'merged',
    'already-merged',
    'already-merged',
  ]);
  expect(results[0]).toMatchObject({
    evidence: { ending: { how: 'merged', commit: owner.git('rev-parse', 'main') } },
  });
  expect(log()).toEqual(['Answer with two', 'First commit']);
  expect(owner.git('log', '-1', '--format=%an %b')).toBe('Owner Spec: abc12345');
  expect(owner.git('diff', commit, 'main')).toBe('');
  expect(owner.git('status', '--short')).toBe('M  other');
  expect([existsSync(order.dir), owner.git('for-each-ref', '--format=%(refname)')]).toEqual([
    false,
    'refs/heads/main',
  ]);
});

test('a project in a subfolder, with spaces in its path and no git identity, merges into its own branch', async () => {
  const { dir, git } = scratchRepository(
    { 'my app/answer': '1' },
    { branch: 'trunk', name: "owner's code" },
  );
  git('config', '--remove-section', 'user');
  const { order, host, commit, evidence } = await finishedJob(
    join(dir, 'my app'),
    { answer: '2' },
    { checks: ['grep 2 answer'] },
  );
  expect(evidence).toMatchObject({
    checks: [{ verdict: 'fixed' }],
    changes: { files: [{ path: 'answer' }], outsideSpec: [] },
  });
  git('switch', '--create', 'elsewhere');
  expect(await mergeJob(order, { commit }, host)).toMatchObject({ outcome: 'merged' });
  expect([git('show', 'trunk:my app/answer'), git('log', '-1', '--format=%an', 'trunk')]).toEqual([
    '2',
    'Citadel',
  ]);
  expect([read(dir, 'my app/answer'), git('status', '--short')]).toEqual(['1', '']);
});

test('a base branch that is checked out in a linked worktree is updated there', async () => {
  const { owner, merge } = await readyToMerge();
  const linked = join(scratchDir(), 'linked');
  owner.git('switch', '--create', 'elsewhere');
  owner.git('worktree', 'add', linked, 'main');
  expect(await merge()).toMatchObject({ outcome: 'merged' });
  expect([read(linked, 'answer'), owner.git('-C', linked, 'status', '--short')]).toEqual([
    '2\n',
    '',
  ]);
});

test('when the base has moved, the checks run on the combination first', async () => {
  const { owner, merge, state } = await readyToMerge({
    checks: ['! (grep 2 answer && grep 2 other)'],
  });
  owner.commit({ other: '2\n' });
  const before = state();
  expect(await merge()).toMatchObject({
    outcome: 'checks-failed',
    checks: [{ verdict: 'broken' }],
  });
  expect(state()).toEqual(before);
  const onto = owner.commit({ other: '3\n' });
  expect(await merge()).toMatchObject({
    outcome: 'merged',
    evidence: { combination: { onto, checks: [{ blocks: false }] } },
  });
  expect([read(owner.dir, 'answer'), read(owner.dir, 'other')]).toEqual(['2\n', '3\n']);
});

test('a commit that the owner makes during those checks is kept, and checked too', async () => {
  const { owner, order, commit, host, log } = await readyToMerge({ checks: ['true'] });
  owner.commit({ other: '2\n' }, 'Before');
  let rounds = 0;
  const emit = () => void (rounds++ === 0 && owner.commit({ other: '3\n' }, 'During'));
  expect(await mergeJob(order, { commit }, { ...host, emit })).toMatchObject({ outcome: 'merged' });
  expect([rounds, ...log()]).toEqual([2, 'Answer with two', 'During', 'Before', 'First commit']);
});

test('failed work merges only anyway, and is recorded as such', async () => {
  const { owner, merge } = await readyToMerge({ spec: { checks: ['false'] } });
  expect(await merge()).toEqual({ outcome: 'not-passed' });
  expect(await merge(true)).toMatchObject({ evidence: { ending: { how: 'merged-anyway' } } });
  expect(owner.git('log', '-1', '--format=%b')).toContain('Merged-anyway');
});

test('a stale commit, edits in the way, a busy repository, a conflict and a lost branch change nothing', async () => {
  const { owner, merge, state, order, host } = await readyToMerge();
  const refused = async (expected: object) => {
    const before = state();
    expect(await merge()).toMatchObject(expected);
    expect(state()).toEqual(before);
  };
  expect(await mergeJob(order, { commit: order.base!.commit }, host)).toEqual({ outcome: 'stale' });

  writeFiles(owner.dir, {
    answer: 'mine\n',
    added: 'ignored, and mine\n',
    '.git/info/exclude': 'added',
  });
  await refused({ outcome: 'edits-in-the-way', files: ['added', 'answer'] });
  rmSync(join(owner.dir, 'added'));
  owner.git('add', 'answer');
  writeFiles(owner.dir, { answer: '1\n' });
  await refused({ outcome: 'edits-in-the-way', files: ['answer'] });
  owner.git('reset', '--hard');

  writeFiles(owner.dir, { 'added/ignored': 'mine' });
  await refused({ outcome: 'edits-in-the-way', files: ['added'] });
  rmSync(join(owner.dir, 'added'), { recursive: true });

  writeFiles(owner.dir, { '.git/index.lock': '' });
  await refused({ outcome: 'failed', reason: expect.stringContaining('index.lock') });
  rmSync(join(owner.dir, '.git/index.lock'));

  owner.commit({ answer: '3\n' });
  await refused({ outcome: 'conflict', files: ['answer'] });
  owner.git('branch', '--move', 'renamed');
  expect(await merge()).toEqual({ outcome: 'branch-gone', branch: 'main' });
});

test('a result that the owner merged by hand is not merged again, and leaves nothing to undo', async () => {
  const { owner, merge, order, log } = await readyToMerge();
  owner.git('merge', 'citadel-job/job-1');
  expect(await merge()).toMatchObject({ outcome: 'already-merged' });
  expect(await undoMerge(order)).toMatchObject({ outcome: 'failed' });
  expect(log()).toHaveLength(2);
});

test.each(['nothing', 'one file', 'the files and the index', 'the branch'])(
  'a merge that was cut after it had moved %s is completed by the same call',
  async (moved) => {
    const { owner, merge, commit, evidence, order, log } = await readyToMerge();
    await writeEvidence(order.stateDir, { ...evidence, landing: { how: 'merged', commit } });
    if (moved === 'one file') writeFiles(owner.dir, { added: 'new\n' });
    if (moved === 'the files and the index') owner.git('read-tree', '-m', '-u', 'HEAD', commit);
    if (moved === 'the branch') owner.git('merge', '--ff-only', commit);
    await merge();
    expect([log().length, owner.git('status', '--short'), read(owner.dir, 'answer')]).toEqual([
      2,
      '',
      '2\n',
    ]);
    expect((await readEvidence(order.stateDir, order.spec.id))?.ending).toMatchObject({
      how: 'merged',
      commit: owner.git('rev-parse', 'main'),
    });
  },
);

test('undo reverts the merge once, keeps later commits, and changes nothing on a conflict', async () => {
  const { owner, merge, order, state, log } = await readyToMerge();
  expect(await undoMerge(order)).toEqual({ outcome: 'not-merged' });
  await merge();
  owner.commit({ answer: '3\n', other: '3\n' }, 'Later');
  const before = state();
  expect(await undoMerge(order)).toEqual({ outcome: 'conflict', files: ['answer'] });
  expect(state()).toEqual(before);

  owner.commit({ answer: '2\n' }, 'Back');
  const merged = (await readEvidence(order.stateDir, order.spec.id))!;
  expect(
    (await Promise.all([undoMerge(order), undoMerge(order)])).map(({ outcome }) => outcome),
  ).toEqual(['undone', 'already-undone']);
  expect([
    read(owner.dir, 'answer'),
    read(owner.dir, 'other'),
    existsSync(join(owner.dir, 'added')),
  ]).toEqual(['1\n', '3\n', false]);

  // As after a crash between moving the branch and recording it.
  const revert = owner.git('rev-parse', 'main');
  await writeEvidence(order.stateDir, { ...merged, landing: { how: 'undone', commit: revert } });
  expect(await undoMerge(order)).toMatchObject({
    outcome: 'undone',
    evidence: { ending: { how: 'undone', revert } },
  });
  expect(log().slice(0, 2)).toEqual(['Revert "Answer with two"', 'Back']);
});

test('onto a moved branch, an old failure that shows nothing keeps a plain merge from landing', async () => {
  const { owner, merge } = await readyToMerge({ checks: ['test ! -f broken'] });
  owner.commit({ broken: '' });
  expect(await merge()).toMatchObject({
    outcome: 'checks-failed',
    checks: [{ verdict: 'inconclusive', blocks: true }],
  });
});

test('a failure of the combination is old or new by the branch as it is now', async () => {
  const second = 'if [ -f mend -a ! -f added ]; then echo ok 2 b; else echo not ok 2 b; false; fi';
  const mended = await readyToMerge({ checks: [`echo 1..2; echo ok 1 a; ${second}`] });
  mended.owner.commit({ mend: '' });
  expect(await mended.merge()).toMatchObject({ checks: [{ verdict: 'broken' }] });
  const { combination } = (await readEvidence(mended.order.stateDir, mended.order.spec.id))!;
  expect(combination?.checks).toMatchObject([{ blocks: true }]);
});

test('a merge or an undo that waits behind another ends when it is stopped, and lands nothing', async () => {
  const { dir, commit, git } = scratchRepository({ answer: '1' });
  const gate = join(dir, '.git/open');
  const job = (name: string, changes?: Changes) =>
    finishedJob(dir, { [name]: '' }, { dir: join(scratchDir(), name), ...changes });
  const merged = await job('merged');
  await mergeJob(merged.order, merged, merged.host);
  const checks = [`test ! -e moved || until test -e ${gate}; do sleep 0.05; done`];
  const [first, second] = [await job('first', { checks }), await job('second')];
  commit({ moved: '' });
  first.events.length = 0;
  const merging = mergeJob(first.order, first, first.host);
  await until(() => first.steps().length > 0);

  const waiting = [
    mergeJob(second.order, second, second.host),
    undoMerge(merged.order, second.host),
  ];
  second.stop.abort();
  writeFiles(dirname(gate), { open: '' });
  expect(await Promise.all(waiting)).toEqual([{ outcome: 'stopped' }, { outcome: 'stopped' }]);
  expect(await merging).toMatchObject({ outcome: 'merged' });
  expect(git('ls-files').split('\n')).toEqual(['answer', 'first', 'merged', 'moved']);
});
