import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  heldStep,
  setStage,
  specBlock,
  startCitadel,
  until,
  startWorkersAhead,
} from '@citadel/test-kit';
import { asked, caughtUp, labels, shown } from './observe';

startWorkersAhead();

const sending = (text) => (call) =>
  call.method === 'sendMessage' && call.params.text.includes(text);

test('a kill at each step between update and answer leaves one answer and one draft', async () => {
  const stage = await setStage();
  const { telegram, model } = stage;
  let bot = await stage.start();
  const kill = () => bot.kill('SIGKILL');
  const killAt = (when, calls) =>
    new Promise((resolve) => {
      const unhook = telegram[when](calls, async () => {
        unhook();
        resolve(await kill());
        return 'reset';
      });
    });
  const killInModel = async (reply) => {
    const held = heldStep();
    model.on(/^step/, () => reply(held.step));
    await held.reached;
    await kill();
  };
  async function* halfAnAnswer(hold) {
    yield 'So far, ';
    await until(() => telegram.drafts.some(({ text }) => text.includes('So far')));
    yield await hold();
  }

  const steps = {
    'served, not stored': () =>
      killAt('after', ({ method, result }) => method === 'getUpdates' && result.length > 0),
    'stored, not confirmed': () => killAt('before', ({ params }) => params.offset !== undefined),
    'the model thinks': () => killInModel((hold) => hold),
    'the model writes': () => killInModel(halfAnAnswer),
    'answer not sent': (name) => killAt('before', sending(`Answer to ${name}`)),
    'card not sent': (name) => killAt('before', sending(`Spec of ${name}`)),
  };
  for (const [name, crash] of Object.entries(steps)) {
    const reply = `Answer to ${name}\n\n${specBlock({ title: `Spec of ${name}` })}`;
    model.on(/^step/, reply);
    await telegram.drained();
    await telegram.polling();
    const crashed = crash(name);
    telegram.say(`/c step: ${name}`);
    await crashed;
    model.on(/^step/, reply);
    bot = await stage.start();
    await caughtUp(stage);

    const drafts = stage.specs().filter(({ title }) => title === `Spec of ${name}`);
    const seen = [shown(stage, `Answer to ${name}`), shown(stage, `Spec of ${name}`), drafts];
    expect([name, ...seen.map(({ length }) => length)]).toEqual([name, 1, 1, 1]);
  }
  expect(asked(stage, 'step: answer not sent')).toHaveLength(1);
  expect(asked(stage, 'step: card not sent')).toHaveLength(1);
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('Answer to served, not stored');
});

test('an answer that was stored is not asked for again, and its drafts are filed once', async () => {
  const stage = await startCitadel();
  const { telegram, model } = stage;
  // The bot stores the answer before it asks for the invalid block again.
  const mending = heldStep();
  model.on('plan it', `The plan.\n\n${specBlock()}\n\n${specBlock({ title: '' })}`);
  model.on('could not read a spec block', mending.step);
  telegram.say('/c plan it');
  await mending.reached;
  await stage.bot.kill('SIGKILL');
  const stored = join(stage.home, 'private');
  cpSync(stored, `${stored}-before`, { recursive: true });

  // With the database put back, this is a kill between filing the draft and storing its card.
  const mend = telegram.fail('sendMessage', 'reset', Infinity);
  const second = await stage.start();
  await until(() => stage.specs().length);
  await second.kill('SIGKILL');
  rmSync(stored, { recursive: true });
  renameSync(`${stored}-before`, stored);
  mend();

  await stage.start();
  await caughtUp(stage);
  expect(asked(stage, 'plan it')).toHaveLength(1);
  expect(stage.specs()).toHaveLength(1);
  expect(shown(stage, 'The plan.')).toHaveLength(1);
  expect(shown(stage, stage.specs()[0].id)).toHaveLength(1);
  expect(shown(stage, 'This spec was not saved')).toHaveLength(1);
});

test('queued messages, and those sent while the bot was down, run in order', async () => {
  const stage = await startCitadel();
  const { telegram, model } = stage;
  const held = heldStep();
  model.on('first', held.step);
  telegram.say('/c first');
  const notice = await telegram.ask('/c second', 'Queued behind');
  await held.reached;
  await telegram.ask('/status', 'Status');
  await stage.bot.kill('SIGKILL');
  const third = telegram.say('/c third');
  held.release();

  await stage.start();
  await telegram.drained();
  telegram.redeliver(third);
  await telegram.drained();
  telegram.jumpUpdateIds();
  await caughtUp(stage);
  const prompts = model.requests.map(({ prompt }) => prompt.split(/\s/)[0]);
  expect(prompts).toEqual(['first', 'first', 'second', 'third', 'probe']);
  expect(notice.deleted).toBe(true);
});

test("a kill in a thread's first run is not reported as the loss of a thread", async () => {
  const stage = await startCitadel();
  const held = heldStep('The first answer.');
  stage.model.on('first', held.step);
  stage.telegram.say('/c first');
  await held.reached;
  await stage.bot.kill('SIGKILL');
  await stage.start({ CLAUDE_CONFIG_DIR: join(stage.userHome, 'nothing-stored') });
  held.release();
  await stage.telegram.next('The first answer.');
  expect(shown(stage, 'could not be found')).toEqual([]);
});

test('a read-only run that is interrupted five times waits for the owner', async () => {
  const stage = await setStage();
  stage.telegram.say('/c cursed');
  for (let start = 0; start < 5; start++) {
    const held = heldStep();
    stage.model.on('cursed', held.step);
    const bot = await stage.start();
    await held.reached;
    await bot.kill('SIGKILL');
  }
  await stage.start();
  expect(labels(await stage.telegram.next('in the middle'))).toEqual(['Resume', 'Discard']);
});
