import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import {
  finishSpec,
  scratchDir,
  scratchRepository,
  specQueue,
  startCitadel,
  testWithSandbox,
} from '@citadel/test-kit';
import { gitStage, labels, sh, write } from './git-stage';

testWithSandbox(
  'a conflict and edits in the way change nothing, and offer the way on',
  async () => {
    const stage = await gitStage();
    const { telegram, model, git } = stage;
    await telegram.ask('/run s1', 'before you merge');

    stage.write({ 'cache.js': 'mine\n' });
    const inTheWay = await telegram.ask('/merge s1', 'edits to cache.js are in the way');
    const tip = stage.commit();
    telegram.press(inTheWay, 'Merge');
    const conflict = await telegram.next('conflicts with later commits in cache.js');
    expect([git('rev-parse', 'HEAD'), stage.read('cache.js')]).toEqual([tip, 'mine\n']);
    expect(stage.status()).toBe('executing');

    model.on('Conflicts to resolve', sh('echo both > cache.js'), finishSpec());
    telegram.press(conflict, 'Have it resolved');
    const card = await telegram.next('before you merge');
    git('switch', '--quiet', '--create', 'elsewhere');
    telegram.press(card, 'Merge');
    await telegram.next('on main');
    expect([git('show', 'main:cache.js'), stage.read('cache.js')]).toEqual(['both', 'mine\n']);
  },
);

testWithSandbox('when the base has moved, the checks run on the combination first', async () => {
  const stage = await gitStage({ settings: { checks: ['! test -f cache.js -a -f rival.js'] } });
  await stage.telegram.ask('/run s1', 'Ready to merge');
  const tip = stage.commit({ 'rival.js': '1' });
  const card = await stage.telegram.ask('/merge s1', 'checks fail on the two together');
  expect(labels(card)).toEqual(['Have it mended', 'Merge anyway', 'Discard']);
  expect([stage.git('rev-parse', 'HEAD'), stage.status()]).toEqual([tip, 'executing']);
});

test.each([
  ['just before the branch moves', 'kill -9 $PPID; exit 1'],
  ['just after it', '"$GIT" "$@"; kill -9 $PPID; exit'],
])('a kill -9 %s leaves the repository and the spec in agreement', async (_, crash) => {
  const stage = await gitStage();
  await stage.telegram.ask('/run s1', 'before you merge');
  await stage.bot.kill();

  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const bin = scratchDir({
    git: `#!/bin/sh\nGIT=${real}\ncase "$*" in update-ref*refs/heads/main*) ${crash};; esac\nexec "$GIT" "$@"\n`,
  });
  chmodSync(`${bin}/git`, 0o755);
  const doomed = await stage.start({ PATH: `${bin}:${stage.env.PATH}` });
  stage.telegram.say('/merge s1');
  expect(await doomed.exited).toBeNull();

  await stage.start();
  await stage.telegram.next('✅ Merged');
  expect(stage.git('log', '--format=%s')).toBe('Add a cache\nFirst commit');
  expect([stage.git('status', '--porcelain'), stage.status()]).toEqual(['', 'done']);
});

test('a project in a subfolder, with a binary file and no git identity, is merged', async () => {
  const { dir, git } = scratchRepository({ 'apps/my shop/a.txt': 'a' });
  git('config', '--remove-section', 'user');
  const project = `${dir}/apps/my shop`;
  const { telegram, model } = await startCitadel({ dir: project, files: specQueue({ id: 's1' }) });
  model.on('Implement spec', write('logo.bin', '\0\0\0'), finishSpec());
  expect((await telegram.ask('/run s1', 'before you merge')).text).toContain('logo.bin binary');
  await telegram.ask('/merge s1', 'Merged');
  expect(git('ls-files')).toContain('apps/my shop/logo.bin');
  expect(git('status', '--porcelain')).toBe('');
});

test('no commit and a detached head are refused, with the mend', async () => {
  const { dir, git, commit } = scratchRepository();
  const { telegram, specs } = await startCitadel({ dir, files: specQueue({ id: 's1' }) });
  await telegram.ask('/run s1', /no commit yet.*git commit/);
  git('checkout', '--quiet', commit({ 'a.txt': 'a' }));
  await telegram.ask('/run s1', /detached.*git switch/);
  expect(specs()[0].status).toBe('approved');
});

test("the cards name an ignored source before it is lost, and the owner's commit once it has landed", async () => {
  const stage = await gitStage({
    files: { '.gitignore': '.env*\nlogs\n' },
    specs: [{ id: 's1', files: ['.env.example'] }],
  });
  const { telegram, model, git } = stage;
  model.on(
    'Implement spec',
    write('.env.example', 'KEY=\n'),
    write('logs/view.js', '1'),
    finishSpec(),
  );
  const card = await telegram.ask('/run s1', 'before you merge');
  expect(card.text).toContain('lost on Merge: logs/view.js');

  git('switch', '--quiet', git('branch', '--list', 'citadel-job/*'));
  stage.commit({ 'mine.js': '1' }, 'Polish it');
  git('switch', '--quiet', 'main');
  telegram.press(card, 'Merge');
  expect((await telegram.next('✅ Merged')).text).toContain('“Polish it”');
  expect([stage.read('.env.example'), stage.read('mine.js')]).toEqual(['KEY=\n', '1']);
});

test('a result that holds a secret names its file, and offers only Merge anyway', async () => {
  const stage = await gitStage({ files: { '.gitignore': '.env\n' } });
  const line = 'STRIPE_SECRET_KEY=sk_live_51Hx9TqLm4Zr8Wc2Vb7Nd\n';
  stage.write({ '.env': line });
  stage.model.on('Implement spec', write('.env.test', line), finishSpec());
  const card = await stage.telegram.ask('/run s1', 'It holds a secret, in .env.test');
  expect(labels(card).filter((label) => label.startsWith('Merge'))).toEqual(['Merge anyway']);
  await stage.telegram.ask('/merge s1', 'puts that in your history');
});
