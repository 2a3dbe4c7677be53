import { readdirSync, writeFileSync } from 'node:fs';
import { openSpecStore } from '@citadel/spec-store';
import {
  citadelTool,
  finishSpec,
  heldStep,
  registryFile,
  scratchRepository,
  setStage,
  specQueue,
  startCitadel,
  testWithSandbox,
  tool,
  until,
} from '@citadel/test-kit';
import { asked, caughtUp, labels, longCommand, processes, shown } from './observe';

const statuses = (stage) => Object.fromEntries(stage.specs().map(({ id, status }) => [id, status]));
const write = (file_path) => tool('Write', { file_path, content: 'half\n' });

testWithSandbox(
  'an interrupted writing run keeps its work and waits for Resume or Discard',
  async () => {
    const stage = await startCitadel({
      files: registryFile({ id: 'ops', type: 'terminal', tools: 'all' }),
    });
    const { telegram, model } = stage;
    const [long, held] = [longCommand(), heldStep()];
    model.on('build it', write(`${stage.dir}/a.txt`), tool('Bash', { command: long.command }));
    model.on('deploy it', held.step);
    telegram.say('/d build it');
    telegram.say('/w ops deploy it');
    await Promise.all([long.started(), held.reached]);
    const workers = processes().filter(({ parent }) => parent === stage.bot.child.pid);
    await stage.bot.kill('SIGKILL');

    await stage.start();
    const [build, deploy] = [await telegram.next('build it'), await telegram.next('deploy it')];
    expect(long.running()).toEqual([]);
    const alive = processes().filter(({ pid, command }) =>
      workers.some((worker) => worker.pid === pid && worker.command === command),
    );
    expect(alive).toEqual([]);
    expect(labels(build)).toEqual(['Resume', 'Discard']);
    expect(stage.read('a.txt')).toBe('half\n');
    expect(readdirSync(stage.dir).sort()).toEqual(['a.txt', 'config', 'state']);
    expect(readdirSync(`${stage.dir}/config`)).toEqual(['workers_registry.json']);
    await caughtUp(stage, '/d');
    expect(asked(stage, 'build it')).toHaveLength(1);

    telegram.press(deploy, 'Discard');
    await telegram.next('Discarded');
    telegram.press(deploy, 'Resume');
    await telegram.next('already been dealt with');
    model.on('You were interrupted', 'Built.');
    telegram.press(build, 'Resume');
    telegram.press(build, 'Resume');
    await caughtUp(stage, '/d');
    expect(shown(stage, 'Built.')).toHaveLength(1);
    expect(asked(stage, 'deploy it')).toHaveLength(1);
  },
);

testWithSandbox(
  'interrupted jobs resume with their work, and leave no stray spec executing nor command running',
  async () => {
    const { dir, git } = scratchRepository({
      'a.txt': 'a\n',
      'config/project_roles.json': { version: 1, parallelSpecs: 2, checks: ['test -f cache.js'] },
    });
    const files = specQueue(
      { id: 'one' },
      { id: 'two' },
      { id: 'theirs' },
      { id: 'stray', status: 'executing', changedBy: 'citadel' },
    );
    const stage = await setStage({ dir, files });
    const { telegram, model } = stage;
    const store = openSpecStore(`${dir}/state/spec_queue.json`);
    await store.transition('theirs', 'executing', { by: 'another program' });
    const [long, held] = [longCommand(), heldStep()];
    model.on('Implement spec one', write('cache.js'), tool('Bash', { command: long.command }));
    model.on('Implement spec two', write('other.js'), held.step);
    const bot = await stage.start();
    await telegram.next(/stray.* approved again/s);
    telegram.say('/run one two');
    await Promise.all([long.started(), held.reached]);
    await bot.kill('SIGKILL');

    model.on(
      ({ tools }) => tools.includes('mcp__citadel__finish_spec'),
      finishSpec(),
      finishSpec(),
    );
    await stage.start();
    await telegram.next('Checks failed · two');
    const result = await telegram.next((message) => labels(message).includes('Merge'));
    expect(long.running()).toEqual([]);
    expect(statuses(stage)).toEqual({
      one: 'executing',
      two: 'approved',
      theirs: 'executing',
      stray: 'approved',
    });
    expect(result.text).toContain('cache.js');
    telegram.press(result, 'Merge');
    await until(() => statuses(stage).one === 'done');
    expect(git('ls-files', '*.js')).toBe('cache.js');
  },
);

test('a read-only run that has started a job is not retried, or the job would be', async () => {
  const files = {
    ...registryFile({ id: 'lead', type: 'chat', prompt_style: 'gsd' }),
    ...specQueue({ id: 'one' }),
  };
  const stage = await startCitadel({ files });
  const [run, job] = [heldStep(), heldStep()];
  stage.model.on('get going', citadelTool('run_spec', { id: 'one' }), run.step);
  stage.model.on('Implement spec', job.step);
  stage.telegram.say('/w lead get going');
  await Promise.all([run.reached, job.reached]);
  await stage.bot.kill('SIGKILL');

  await stage.start();
  await stage.telegram.next('in the middle of this');
  await stage.telegram.next('Interrupted');
  await caughtUp(stage, '/w lead');
  expect([asked(stage, 'get going').length, asked(stage, 'Implement spec').length]).toEqual([1, 1]);
});

test('an order to write that is over an hour old is confirmed first, and a question is not', async () => {
  const stage = await setStage({ files: specQueue({ id: 'one' }) });
  const { telegram } = stage;
  const ago = (minutes) => ({ date: Date.now() - minutes * 60_000 });
  for (const text of ['/d old order', '/d stale order', '/run one', '/c old question']) {
    telegram.say(text, ago(61));
  }
  telegram.say('/d recent order', ago(55));
  await stage.start();
  const [old, stale] = [await telegram.next('old order'), await telegram.next('stale order')];
  expect(labels(await telegram.next('order for one'))).toEqual([expect.stringContaining('Run it')]);
  await Promise.all([caughtUp(stage, '/d'), caughtUp(stage)]);
  const started = () =>
    ['old order', 'stale order', 'Implement', 'old question', 'recent order'].map(
      (text) => asked(stage, text).length,
    );
  expect(started()).toEqual([0, 0, 0, 1, 1]);

  telegram.press(stale, 'Cancel');
  telegram.press(old, 'Run it');
  await caughtUp(stage, '/d');
  expect(started()).toEqual([1, 0, 0, 1, 1]);
});

testWithSandbox(
  'SIGTERM ends runs, jobs and commands though Telegram hangs, and loses nothing',
  async () => {
    const stage = await startCitadel({ files: specQueue({ id: 'one' }) });
    const { telegram, model, bot } = stage;
    const [long, chat, writing] = [longCommand(), heldStep('The answer.'), heldStep()];
    model.on('think', chat.step);
    model.on('build it', writing.step);
    model.on('Implement spec', tool('Bash', { command: long.command }));
    for (const text of ['/c think', '/d build it', '/run one']) telegram.say(text);
    await Promise.all([long.started(), chat.reached, writing.reached]);
    const children = processes().filter(({ parent }) => parent === bot.child.pid);
    const mend = telegram.fail(({ method }) => method !== 'getUpdates', 'hang', Infinity);
    telegram.say('/workers');
    await until(() => telegram.tally.faults);
    await telegram.drained();

    expect(await bot.kill('SIGTERM')).toBe(0);
    expect(bot.output()).not.toMatch(/error/i);
    expect(long.running()).toEqual([]);
    expect(processes().filter(({ pid }) => children.some((child) => child.pid === pid))).toEqual(
      [],
    );

    mend();
    chat.release();
    await stage.start();
    for (const text of ['The answer.', 'build it', 'Interrupted', 'Reviewer'])
      await telegram.next(text);
    expect(statuses(stage)).toEqual({ one: 'approved' });
  },
);

testWithSandbox(
  "a kill in a command leaves the owner's repository clean, and git working",
  async () => {
    const { dir, git } = scratchRepository({ 'a.txt': 'a\n' });
    writeFileSync(`${dir}/.keep`, '', { mode: 0o444 });
    const stage = await startCitadel({ dir });
    const long = longCommand();
    stage.model.on('build it', tool('Bash', { command: long.command }));
    stage.telegram.say('/d build it');
    await long.started();
    await stage.bot.kill('SIGKILL');

    await stage.start();
    expect(readdirSync(dir).sort()).toEqual(['.git', '.keep', 'a.txt', 'state']);
    git('config', 'still.works', 'yes');
    expect(git('status', '--short')).toBe('?? .keep');
  },
);
