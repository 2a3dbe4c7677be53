import { rmSync, statSync } from 'node:fs';
import { finishSpec, heldStep, rolesFile, scratchRepository, specBlock } from '@citadel/test-kit';
import { specQueue, startCitadel, until } from '@citadel/test-kit';
import { gitStage, write } from '../jobs/git-stage';
import { caughtUp, shown } from './observe';

const RESTORED = 'has restored them';

test('after git clean the specs, costs and threads come back, out of git, and the owner is told', async () => {
  const { dir, git } = scratchRepository({ 'a.txt': 'a\n' });
  const files = { ...specQueue({ id: 'one' }), ...rolesFile({ budgetUsd: { day: 5 } }) };
  const stage = await startCitadel({ dir, files });
  const { telegram } = stage;
  stage.model.on('plan it', specBlock());
  await telegram.ask('/c plan it', 'Draft');
  const before = [stage.specs(), (await telegram.ask('/cost', 'Today')).text.match(/In all.*/)[0]];
  await stage.bot.kill();

  git('clean', '-fdx');
  await stage.start();
  await telegram.next(/no longer in effect: .*project_roles\.json/);
  await telegram.next(/has restored them .*: specs, costs, threads\./);
  expect([stage.specs(), (await telegram.ask('/cost', 'Today')).text.match(/In all.*/)[0]]).toEqual(
    before,
  );
  await telegram.ask('/role consultant', 'Its thread has 1 message');

  rmSync(`${dir}/state`, { recursive: true, maxRetries: 5 });
  await telegram.ask('/approve one', 'one is already approved');
  await until(() => shown(stage, RESTORED).length === 2);
  await caughtUp(stage);
  expect([git('status', '--short'), statSync(`${dir}/state`).mode & 0o777]).toEqual(['', 0o700]);
  expect(telegram.transcript()).not.toMatch(/has lost|Another program/);
});

test('what was spent a moment before git clean still counts', async () => {
  const { dir, git } = scratchRepository({ 'a.txt': 'a\n' });
  const stage = await startCitadel({ dir });
  const spent = async () => (await stage.telegram.ask('/cost', 'Today')).text.match(/In all.*/)[0];
  await caughtUp(stage);
  await caughtUp(stage);
  const before = await spent();
  git('clean', '-fdx');
  await stage.telegram.next(RESTORED);
  expect(await spent()).toBe(before);
});

test('work that waited through a kill and git clean still merges, from its card', async () => {
  const { telegram, git, bot, start, status } = await gitStage();
  const card = await telegram.ask('/run s1', 'before you merge');
  await bot.kill('SIGKILL');
  git('clean', '-fdx');
  await start();
  await telegram.next(/has restored them .*: specs, evidence/);
  await telegram.ask('/diff s1', '+cache');
  telegram.press(card, 'Merge');
  await telegram.next('Merged · s1');
  expect([git('show', 'HEAD:cache.js'), status()]).toEqual(['cache', 'done']);
});

test('a running job and a queued one go on through the loss of the state folder', async () => {
  const specs = [{ id: 's1' }, { id: 's2', after: ['s1'] }];
  const { telegram, model, dir, git } = await gitStage({ specs });
  const held = heldStep(finishSpec());
  model.on('Implement spec s1', write('cache.js', 'cache\n'), held.step);
  model.on('Implement spec s2', write('user.js', 'user\n'), finishSpec());
  await telegram.ask('/run all', 'Queued');
  await held.reached;
  rmSync(`${dir}/state`, { recursive: true, maxRetries: 5 });
  held.release();
  await telegram.next('before you merge · s2');
  await telegram.ask('/merge s1', 'Merged · s1');
  expect(git('ls-files', '*.js')).toBe('cache.js');
});

test('specs come back beside those that another program filed in the emptied folder', async () => {
  const stage = await startCitadel({ files: specQueue({ id: 'old' }) });
  await stage.telegram.ask('/spec old', 'Add a cache');
  await stage.bot.kill();
  rmSync(`${stage.dir}/state`, { recursive: true });
  stage.write(specQueue({ id: 'new' }));
  await stage.start();
  await stage.telegram.next(RESTORED);
  expect(stage.specs().map(({ id }) => id)).toEqual(['old', 'new']);
});
