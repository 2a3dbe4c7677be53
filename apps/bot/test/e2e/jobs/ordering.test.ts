import { readJobs } from '@citadel/spec-store';
import { finishSpec, heldStep, specBlock, tool, until } from '@citadel/test-kit';
import { gitStage, labels, write } from './git-stage';

test('a job keeps the branch that it was ordered on, and its card names it', async () => {
  const stage = await gitStage({
    specs: [{ id: 's1' }, { id: 's2' }],
    settings: { parallelSpecs: 1 },
  });
  const { telegram, model, git, commit } = stage;
  const held = heldStep(finishSpec());
  model.on('Implement spec s1', write('first.js', '1'), held.step);
  await telegram.ask('/run all', 'Queued');
  await held.reached;
  git('switch', '--quiet', '--create', 'experiment');
  const tip = commit({ 'experiment.txt': 'mine' });

  held.release();
  await telegram.next(/Started from main/);
  const card = await telegram.next('before you merge · s2');
  expect(card.text).toMatch(/ · for main$/);
  await telegram.ask('/merge s2', /commit \w+ on main/);
  expect(git('ls-tree', '--name-only', 'main')).toBe('a.txt\ncache.js\nconfig');
  expect(git('rev-parse', 'HEAD')).toBe(tip);
});

test('a job says so when the work that it comes after is not on its branch', async () => {
  const specs = [{ id: 's1' }, { id: 's2', after: ['S1'] }, { id: 's3', after: ['s1'] }];
  const { telegram, git } = await gitStage({ specs });
  await telegram.ask('/run s1', 'before you merge');
  await telegram.ask('/merge s1', 'Merged');
  git('switch', '--quiet', '--create', 'older', 'main^');
  const older = await telegram.ask('/run s2', 'Started from older');
  expect(older.text).toContain('It comes after s1, whose commit is on main and not on this branch');
  git('switch', '--quiet', '--create', 'newer', 'main');
  expect((await telegram.ask('/run s3', 'Started from newer')).text).not.toContain('comes after');
});

test('/run all leaves out work that the owner discarded, until it is named', async () => {
  const stage = await gitStage();
  const { telegram, model } = stage;
  await telegram.ask('/run all', 'before you merge');
  await telegram.ask('/discard s1', 'Discarded');
  const requests = model.requests.length;
  await telegram.ask('/run all', /Left out.*: s1\. .*\/run s1/);
  expect([model.requests.length, stage.status()]).toEqual([requests, 'approved']);
  await telegram.ask('/run s1', 'before you merge');
});

test('a spec that is revised to come after another goes on from that work', async () => {
  const { telegram, model } = await gitStage({ specs: [{ id: 's1' }, { id: 's2' }] });
  model.on(
    'Implement spec s2',
    write('user.js', 'user\n'),
    finishSpec('It needs the cache.', 'blocked'),
  );
  await telegram.ask('/run s2', 'Blocked');
  model.on('rethink', specBlock({ revises: 's2', after: ['s1'] }));
  await telegram.ask('/c rethink', 'revision 2');
  await telegram.ask('/approve s2', 'Approved');
  await telegram.ask('/run s1', 'before you merge');
  await telegram.ask('/merge s1', 'Merged');

  model.on('Implement spec s2', tool('Glob', { pattern: '*.js' }), finishSpec());
  await telegram.ask('/run s2', 'before you merge · s2');
  const last = model.requests.findLast(({ prompt }) => prompt.startsWith('Implement spec s2'));
  expect(last.toolResults[0].text.split('\n').sort()).toEqual(['cache.js', 'user.js']);
});

test('a card, /status, /specs and the state folder tell the same standing', async () => {
  const stage = await gitStage({
    specs: [{ id: 's1' }, { id: 's2', after: ['idea'] }, { id: 'idea', status: 'draft' }],
  });
  const { telegram, commit, dir } = stage;
  await telegram.ask('/run all', 'Plan finished');
  await telegram.ask(
    '/status',
    /s2 Add a cache: held up, after idea[^]*s1 Add a cache: Look before you merge/,
  );

  commit({ 'cache.js': 'mine\n' });
  await telegram.ask('/merge s1', 'Not merged');
  const conflict = 'Conflicts with its branch';
  await telegram.ask('/status', `s1 Add a cache: ${conflict}`);
  await telegram.ask('/specs', `s1 Add a cache · ${conflict}`);
  expect(labels(await telegram.ask('/spec s1', `${conflict} · s1`))[0]).toBe('Have it resolved');
  const published = () => readJobs(`${dir}/state`);
  await until(async () => (await published())[0].obstacle);
  expect(await published()).toMatchObject([
    { specId: 's1', state: 'passed', branch: 'main', obstacle: 'conflict' },
    { specId: 's2', state: 'queued', branch: 'main' },
  ]);
});
