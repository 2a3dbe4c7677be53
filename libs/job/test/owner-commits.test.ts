import { scratchRepository, writeFiles } from '@citadel/test-kit';
import { discardJob, undoMerge } from '../src';
import { type Changes, finishedJob, merge, read, runWith } from './fixture';

const BRANCH = 'citadel-job/job-1';

async function jobWithBranch(changes?: Changes) {
  const owner = scratchRepository({ answer: '1', other: '1' });
  const job = await finishedJob(owner.dir, { answer: '2', added: 'new' }, changes);
  function onBranch<T>(action: () => T): T {
    owner.git('switch', BRANCH);
    const result = action();
    owner.git('switch', 'main');
    return result;
  }
  const files = (...names: string[]) => names.map((name) => read(owner.dir, name));
  return { ...job, owner, onBranch, files };
}

test("the owner's commit lands with the result, is named, and is undone with it", async () => {
  const job = await jobWithBranch();
  const commit = job.onBranch(() => job.owner.commit({ mine: 'mine' }, 'Polish it'));
  expect(await merge(job)).toMatchObject({
    outcome: 'merged',
    evidence: { ownerCommits: [{ commit, subject: 'Polish it' }] },
  });
  expect(job.files('answer', 'mine')).toEqual(['2', 'mine']);
  expect(job.owner.git('log', '-1', '--format=%b')).toContain('- Polish it');
  await undoMerge(job.order);
  expect(job.owner.git('diff', 'HEAD~2')).toBe('');
});

test('the two are checked together first', async () => {
  const job = await jobWithBranch({ checks: ['test ! -e mine'] });
  job.onBranch(() => job.owner.commit({ mine: '' }));
  expect(await merge(job)).toMatchObject({ outcome: 'checks-failed' });
  expect(await merge(job, true)).toMatchObject({ evidence: { ending: { how: 'merged-anyway' } } });
});

test('an amended result lands as amended', async () => {
  const job = await jobWithBranch();
  job.onBranch(() => {
    writeFiles(job.owner.dir, { answer: '22' });
    job.owner.git('rm', 'added');
    job.owner.git('commit', '--all', '--amend', '--no-edit');
  });
  await merge(job);
  expect([job.files('answer'), job.owner.git('ls-files')]).toEqual([['22'], 'answer\nother']);
});

test('a conflict that the owner resolved in a rebase stays resolved, and later commits stay', async () => {
  const job = await jobWithBranch();
  job.owner.commit({ answer: '3', other: '3' });
  job.onBranch(() => job.owner.git('rebase', '-X', 'theirs', 'main'));
  job.owner.commit({ other: '4' });
  const merged = await merge(job);
  expect(merged).toMatchObject({ evidence: { ownerCommits: [{ subject: 'Answer with two' }] } });
  expect(job.files('answer', 'other', 'added')).toEqual(['2', '4', 'new']);
});

test('a branch that the owner has reset to the base takes nothing from the result', async () => {
  const job = await jobWithBranch();
  job.owner.git('branch', '--force', BRANCH, 'main');
  expect(await merge(job)).toMatchObject({ outcome: 'merged' });
  expect(job.files('answer')).toEqual(['2']);
});

test("a job that goes on works on top of the owner's commit, which Discard never deletes", async () => {
  const job = await jobWithBranch();
  const mine = job.onBranch(() => job.owner.commit({ mine: 'mine' }));
  const again = await runWith({ ...job.order, followUp: 'More' }, job.host, (cwd) =>
    writeFiles(cwd, { more: read(cwd, 'mine') }),
  );
  expect(again.paths).toEqual(['added', 'answer', 'mine', 'more']);
  expect(again.prompts[0]).toContain('The owner has committed');
  await discardJob(job.order);
  expect(job.owner.git('show', `${BRANCH}:more`)).toBe('mine');
  expect(job.owner.git('rev-list', BRANCH)).toContain(mine);
});

test('a commit that was brought in is not applied again over what the developer made of it', async () => {
  const job = await jobWithBranch();
  job.owner.git('switch', BRANCH);
  job.owner.commit({ mine: 'mine' }, 'First');
  const again = await runWith({ ...job.order, followUp: 'More' }, job.host, { mine: 'better' });
  job.owner.commit({ other: '2' }, 'Second');
  job.owner.git('switch', 'main');
  expect(await merge({ ...job, ...again })).toMatchObject({
    evidence: { ownerCommits: [{ subject: 'First' }, { subject: 'Second' }] },
  });
  expect(job.files('mine', 'other')).toEqual(['better', '2']);
});

test('a commit made while the developer changes the same line is a conflict to resolve', async () => {
  const job = await jobWithBranch();
  const again = await runWith({ ...job.order, followUp: 'More' }, job.host, (cwd) => {
    job.onBranch(() => job.owner.commit({ answer: 'mine' }));
    writeFiles(cwd, { answer: 'theirs' });
  });
  expect(await merge({ ...job, ...again })).toEqual({ outcome: 'conflict', files: ['answer'] });
  const resolved = await runWith({ ...job.order, catchUp: true }, job.host, { answer: 'both' });
  expect(resolved.prompts[0]).toMatch(/Conflicts to resolve[^]*- answer/);
  await merge({ ...job, ...resolved });
  expect(job.files('answer')).toEqual(['both']);
});

test('a job whose branch was rebased goes on from the new base', async () => {
  const job = await jobWithBranch();
  const commit = job.owner.commit({ other: '2' });
  job.onBranch(() => job.owner.git('rebase', 'main'));
  const again = await runWith({ ...job.order, followUp: 'More' }, job.host, {});
  expect([again.evidence.base?.commit, again.paths]).toEqual([commit, ['added', 'answer']]);
});

test('a branch that 0.1.0 left behind when the owner committed to it is merged with the newer result', async () => {
  const job = await jobWithBranch();
  const again = await runWith({ ...job.order, followUp: 'More' }, job.host, (cwd) => {
    job.onBranch(() => job.owner.commit({ mine: 'mine' }));
    writeFiles(cwd, { answer: '22' });
  });
  job.owner.git('update-ref', '-d', 'refs/citadel/job-1/known');
  await merge({ ...job, ...again });
  expect(job.files('answer', 'mine')).toEqual(['22', 'mine']);
});
