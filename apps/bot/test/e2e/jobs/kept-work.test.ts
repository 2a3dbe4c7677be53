import { rmSync } from 'node:fs';
import { finishSpec, scratchDir, specBlock, testWithSandbox } from '@citadel/test-kit';
import { gitStage, labels, write } from './git-stage';

testWithSandbox('kept work cannot be merged once its spec is closed or revised', async () => {
  const stage = await gitStage({ settings: { checks: ['! test -f cache.js'] } });
  const { telegram, model, git } = stage;
  const tip = git('rev-parse', 'HEAD');
  const card = await telegram.ask('/run s1', 'Checks failed');
  const before = stage.specs();
  await telegram.ask('/merge s1', 'Merging it waives the checks');
  expect(stage.specs()).toEqual(before);

  model.on('rethink', specBlock({ revises: 's1', approach: 'Use a file.' }));
  await telegram.ask('/c rethink', 'revision 2');
  await telegram.ask('/approve s1', 'Approved');
  telegram.press(card, 'Merge anyway');
  await telegram.next('Not merged: s1 was revised after its job ran');
  const shown = await telegram.ask('/spec s1', 'Earlier work on it is kept');
  expect(labels(shown)).toEqual(['Run', 'Revise', 'Reject', 'Diff', 'Discard']);

  await telegram.ask('/done s1', 'kept until you send /discard s1');
  telegram.press(card, 'Merge anyway');
  telegram.press(await telegram.next('Not merged: s1 is done now'), 'Discard');
  await telegram.next('Discarded');
  expect([git('rev-parse', 'HEAD'), git('branch'), stage.status()]).toEqual([
    tip,
    '* main',
    'done',
  ]);
});

test('after an undo, work that was built on it waits until it is merged again', async () => {
  const stage = await gitStage({ specs: [{ id: 's1' }, { id: 's2', after: ['s1'] }] });
  const { telegram, model, git } = stage;
  model.on('Implement spec s2', write('user.js', 'user\n'), finishSpec());
  await telegram.ask('/run all', 'Plan finished');
  await telegram.ask('/merge s1', 'Merged · s1');

  await telegram.ask('/undo s1', 'Built on it, and not undone: s2');
  await telegram.ask('/merge s2', 's1 must be done again before s2');
  await telegram.ask('/run s1', 'Plan finished');
  await telegram.ask('/merge s1', 'Merged · s1');
  await telegram.ask('/merge s2', 'Merged · s2');
  expect(git('ls-files', '*.js')).toBe('cache.js\nuser.js');
  expect(stage.specs().map(({ changedBy }) => changedBy)).toEqual(['ceo', 'ceo']);
});

test('"Approve and run" that a crash cuts after the approval still runs', async () => {
  const stage = await gitStage({ specs: [{ id: 's1', status: 'draft' }] });
  const card = await stage.telegram.ask('/spec s1', 'Draft');
  await stage.bot.kill();
  // Dies as the job is about to be stored.
  const crash = `
    const stringify = JSON.stringify;
    JSON.stringify = (value, ...more) => {
      if (value?.state === 'queued' && value.specId) process.kill(process.pid, 'SIGKILL');
      return stringify(value, ...more);
    };`;
  const preload = `${scratchDir({ 'crash.cjs': crash })}/crash.cjs`;
  const doomed = await stage.start({ NODE_OPTIONS: `--require "${preload}"` });
  stage.telegram.press(card, 'Approve and run');
  expect([await doomed.exited, stage.status()]).toEqual([null, 'approved']);

  await stage.start();
  await stage.telegram.next('before you merge');
  expect(stage.telegram.transcript()).not.toContain('nothing was changed');
});

test('work that outlives its evidence or its spec says so, and can be discarded', async () => {
  const { telegram, dir, home, git, bot, start, write: put } = await gitStage();
  await telegram.ask('/run s1', 'before you merge');
  await bot.kill();
  for (const lost of [`${dir}/state/evidence`, `${home}/private/backups`])
    rmSync(lost, { recursive: true });
  await start();
  const branch = git('branch', '--list', '--format=%(refname:short)', 'citadel-job/*');
  await telegram.ask('/merge s1', `Merge ${branch} by hand`);

  put({ 'state/spec_queue.json': [] });
  await telegram.ask('/discard s1', 'Discarded');
  expect(git('branch', '--list', 'citadel-job/*')).toBe('');
});

test('a work copy that is deleted in mid-job is not taken for a job that changed nothing', async () => {
  const { telegram, model, home, status } = await gitStage();
  model.on('Implement spec', write('cache.js', '1'), () => {
    rmSync(`${home}/work`, { recursive: true, maxRetries: 5 });
    return finishSpec();
  });
  await telegram.ask('/run s1', 'The work copy was deleted');
  expect(status()).toBe('approved');
});

test('an undo of a merge that the owner has reset away claims no new commit', async () => {
  const { telegram, git } = await gitStage();
  await telegram.ask('/run s1', 'before you merge');
  await telegram.ask('/merge s1', 'Merged');
  git('reset', '--hard', 'HEAD^');
  await telegram.ask('/undo s1', 'The branch no longer held it');
  expect(git('rev-list', '--count', 'HEAD')).toBe('1');
});
