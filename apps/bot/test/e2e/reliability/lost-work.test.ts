import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  finishSpec,
  heldStep,
  registryFile,
  rolesFile,
  scratchRepository,
  specQueue,
  startCitadel,
  testWithSandbox,
  tool,
} from '@citadel/test-kit';

const OWN = {
  'app.js': 'open();\napplyDiscount();\n',
  'notes.txt': 'Call the supplier',
  '.env': 'A=1',
};
const bash = (command: string) => tool('Bash', { command });
const notices = (telegram) =>
  telegram.messages.filter(({ text }) => text.includes('Work was lost'));

async function livedIn(files = {}) {
  const { dir, git } = scratchRepository({ 'app.js': 'open();\n', '.gitignore': '.env\n' });
  return { git, ...(await startCitadel({ dir, files: { ...OWN, ...files } })) };
}

testWithSandbox(
  'what a run destroys is named, and Restore brings it back after a restart',
  async () => {
    const citadel = await livedIn();
    const { telegram, model, git } = citadel;
    git('branch', 'idea', git('commit-tree', '-p', 'HEAD', '-m', 'An idea', 'HEAD^{tree}'));
    const idea = git('rev-parse', 'idea');

    model.on('look', tool('Read', { file_path: 'app.js' }), 'Looked.');
    await telegram.ask('/d look', 'Looked.');
    expect(existsSync(join(citadel.home, 'private/snapshots'))).toBe(false);
    model.on('extend', bash('echo "close();" >> app.js'), 'Extended.');
    await telegram.ask('extend', 'Extended.');

    const wipe = 'git reset --hard; git clean -fd; rm .env; git branch -D idea; git gc --prune=now';
    model.on('tidy', bash(wipe), 'Tidied.');
    await telegram.ask('tidy', 'Tidied.');
    const notice = await telegram.next('Work was lost');
    expect(notice.text).toMatch(
      /Branch deleted: idea\n.*committed: app.js\nDeleted: notes.txt, .env/,
    );

    await citadel.bot.kill();
    await citadel.start();
    telegram.press(notice, 'Restore');
    await telegram.next('Back: branch idea, app.js, notes.txt, .env');
    expect(Object.keys(OWN).map(citadel.read)).toEqual([
      `${OWN['app.js']}close();\n`,
      OWN['notes.txt'],
      'A=1',
    ]);
    expect(git('rev-parse', 'idea')).toBe(idea);
    telegram.press(notice, 'Restore');
    await telegram.next('back already');
    expect(notices(telegram)).toHaveLength(1);
  },
);

testWithSandbox('a run that is stopped or cut by a crash reports its loss once', async () => {
  const citadel = await livedIn();
  const { telegram, model } = citadel;
  async function hangAfter(command: string) {
    const held = heldStep();
    model.on(command, bash(command), held.step);
    telegram.say(`/d ${command}`);
    await held.reached;
  }
  await hangAfter('rm notes.txt');
  telegram.say('/stop');
  const stopped = await telegram.next('Deleted: notes.txt');

  await hangAfter('rm .env');
  telegram.press(stopped, 'Restore');
  await telegram.next('Nothing was restored yet');
  await citadel.bot.kill('SIGKILL');
  const bot = await citadel.start();
  await telegram.next(/while Citadel was down:\nDeleted: .env/);

  await bot.kill();
  await citadel.start();
  telegram.press(stopped, 'Restore');
  await telegram.next('Back: notes.txt');
  expect(notices(telegram)).toHaveLength(2);
});

testWithSandbox('a loss while two workers write is told once, and names both', async () => {
  const files = registryFile({ id: 'tester', label: 'Tester', type: 'terminal', tools: 'all' });
  const { telegram, model } = await livedIn(files);
  const held = heldStep();
  model.on('carefully', bash('touch new.txt'), held.step);
  telegram.say('/w tester carefully');
  await held.reached;
  model.on('carelessly', bash('rm notes.txt'), 'Removed.');
  const notice = await telegram.ask('/d carelessly', 'Work was lost');
  expect(notice.text).toMatch(/While .*Tester and .*Developer worked/);

  held.release();
  await telegram.next('Released.');
  telegram.press(notice, 'Restore');
  await telegram.next('Back: notes.txt');
  expect(notices(telegram)).toHaveLength(1);
});

testWithSandbox('a restored config file waits for the owner’s word', async () => {
  const { telegram, model } = await livedIn(registryFile({ id: 'extra', type: 'chat' }));
  const outside = tool('Bash', { command: 'rm -r config', dangerouslyDisableSandbox: true });
  model.on('remove', outside, 'Removed.');
  telegram.press(await telegram.ask('/d remove', 'rm -r config'), 'Allow once');
  const notice = await telegram.next('Deleted: config/workers_registry.json');
  telegram.press(await telegram.next(/🛡[^]*extra/), 'Apply');
  await telegram.next('Applied');

  telegram.press(notice, 'Restore');
  await telegram.next(/🛡[^]*\+.*extra/);
  expect((await telegram.ask('/workers', 'Developer')).text).not.toContain('extra');
});

testWithSandbox(
  'all that a sandboxed command can delete comes back, history included',
  async () => {
    const { telegram, model, git } = await livedIn();
    const state = () => [git('log'), git('status', '--short', '--ignored'), git('diff')];
    const before = state();
    model.on('wipe', bash('rm -rf .git .gitignore .env *'), 'Wiped.');
    telegram.press(await telegram.ask('/d wipe', 'the history in .git'), 'Restore');
    await telegram.next('↩️ Restored');
    expect(state()).toEqual(before);
  },
);

testWithSandbox('a merge during a run is not held against it', async () => {
  const settings = rolesFile({ checks: ['true'] });
  const { telegram, model } = await livedIn({ ...specQueue({ id: 'cache' }), ...settings });
  model.on('Add a cache', bash('echo 1 > cache.js'), finishSpec(), 'Done.');
  const ready = await telegram.ask('/run cache', 'before you merge');
  const held = heldStep();
  model.on('slowly', bash('rm notes.txt'), held.step);
  telegram.say('/d slowly');
  await held.reached;
  telegram.press(ready, 'Merge');
  await telegram.next('Merged');
  held.release();
  expect((await telegram.next('Work was lost')).text).toMatch(/worked:\nDeleted: notes.txt\nIf/);
});
