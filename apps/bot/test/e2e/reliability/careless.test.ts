import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import {
  finishSpec,
  heldStep,
  registryFile,
  scratchDir,
  specBlock,
  spawnCitadel,
  specQueue,
  startCitadel,
  testWithSandbox,
  tool,
  until,
} from '@citadel/test-kit';
import { caughtUp, processes, shown } from './observe';

test('an older spec queue that is restored leaves no spec executing, and none lost unsaid', async () => {
  const stage = await startCitadel({ files: specQueue({ id: 'one' }, { id: 'two' }) });
  await stage.telegram.ask('/spec two', 'Add a cache');
  stage.write(specQueue({ id: 'one', status: 'executing', changedBy: 'citadel' }));
  await stage.telegram.next('has no job running, so it is approved again');
  const { text } = await stage.telegram.next('shop has lost 1 spec: two.');

  const [, from, to] = /copy (\S+) to (\S+)$/.exec(text);
  copyFileSync(from, to);
  await stage.telegram.ask('/spec two', 'Add a cache');
  expect(shown(stage, 'has lost')).toHaveLength(1);
});

test('nothing takes the place of a project that was moved, and work goes on once it is back', async () => {
  const stage = await startCitadel({ files: specQueue({ id: 'one' }, { id: 'two' }) });
  const { telegram, model, dir } = stage;
  const [job, talk] = [heldStep(finishSpec()), heldStep(specBlock())];
  model.on('Implement spec one', job.step);
  model.on('Implement spec two', finishSpec());
  model.on('plan it', talk.step);
  telegram.say('/run all');
  telegram.say('/c plan it');
  await Promise.all([job.reached, talk.reached]);
  await telegram.ask('/c and then', 'Queued behind');

  renameSync(dir, `${dir}.moved`);
  job.release();
  talk.release();
  await telegram.next(/^⚠️ \S+ is gone/);
  await telegram.next(/one waits for the spec queue: \S+ is gone/);
  await telegram.next(/not saved. \S+ is gone.*Every lookup is slow/s);
  const held = await telegram.next(({ buttons }) => buttons[0]?.label === 'Try again');
  await telegram.ask('/role developer', /^\S+ is gone/);
  expect(existsSync(dir)).toBe(false);

  renameSync(`${dir}.moved`, dir);
  await telegram.next('The folder of shop is good again');
  telegram.press(held, 'Try again');
  await telegram.next('Understood.');
  await telegram.next(/Done.*two/);
  expect(stage.specs().map(({ status }) => status)).toEqual(['approved', 'done']);

  const last = heldStep();
  model.on(() => true, last.step);
  telegram.say('/run one');
  await last.reached;
  renameSync(dir, `${dir}.moved`);
  await telegram.ask('/stop', 'one cannot end without the spec queue');
});

test('work in a project that is no longer served is told of, once', async () => {
  const stage = await startCitadel();
  const held = heldStep();
  stage.model.on('wait', held.step);
  stage.telegram.say('/c wait');
  await held.reached;
  await stage.bot.kill();
  for (let start = 0; start < 2; start++) {
    const bot = spawnCitadel(['start', '--project', scratchDir()], { env: stage.env });
    await stage.telegram.ask('/status', 'Status');
    await bot.kill();
  }
  expect(shown(stage, 'not serving').map(({ text }) => text)).toEqual([
    `⏸ Citadel is not serving ${stage.dir} now. Waiting until it does: 1 message.`,
  ]);
});

testWithSandbox(
  'commands still run after the temporary folder was cleaned, and the log lost its reader',
  async () => {
    const tmp = scratchDir();
    const stage = await startCitadel({ env: { TMPDIR: tmp } });
    const { telegram, model, bot } = stage;
    model.on('count', tool('Bash', { command: 'echo x >> count' }), 'Counted.');
    await telegram.ask('/d count', 'Counted.');

    for (const name of readdirSync(tmp)) rmSync(`${tmp}/${name}`, { recursive: true, force: true });
    bot.child.stdout.destroy();
    bot.child.stderr.destroy();
    stage.write({ 'config/workers_registry.json': '{' });
    await telegram.next('The last good configuration keeps serving');
    stage.write(registryFile());
    await telegram.next('is good again');
    await telegram.ask('/d count', 'Counted.');
    expect(stage.read('count')).toBe('x\nx\n');
  },
);

const testOnLinux = process.platform === 'linux' ? test : test.skip;

testOnLinux(
  'a worker that ends while the bot has no file descriptor left does not end the bot',
  async () => {
    const stage = await startCitadel({ env: { CITADEL_START_AHEAD: 'on' } });
    const { pid } = stage.bot.child;
    const limitFiles = (most) => execFileSync('prlimit', [`--pid=${pid}`, `--nofile=${most}:`]);
    const workers = () =>
      processes().filter(
        ({ parent, command }) => parent === pid && command.includes('stream-json'),
      );
    await until(() => workers().length === 3);
    await caughtUp(stage);

    limitFiles(3);
    const killed = workers().map((worker) => worker.pid);
    for (const worker of killed) process.kill(worker, 'SIGKILL');
    // They stay listed until the bot has heard of their end.
    await until(() => !processes().some((one) => killed.includes(one.pid)));
    limitFiles(1024);
    await caughtUp(stage);
  },
);
