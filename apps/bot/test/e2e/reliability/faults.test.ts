import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { apiError, heldStep, setStage, startCitadel, tool } from '@citadel/test-kit';
import { caughtUp, labels, processes, shown } from './observe';

test('with no login, each message gets the next step, and the queue moves on', async () => {
  const { telegram } = await startCitadel({ env: { ANTHROPIC_API_KEY: undefined } });
  const said = [telegram.say('/c one'), telegram.say('/c two')];
  for (const { id } of said) expect((await telegram.next('citadel login')).replyTo).toBe(id);
});

test('a bad key is reported without minutes of retries, and Try again sends the message', async () => {
  const stage = await startCitadel();
  stage.model.on('hello', apiError(401));
  const card = await stage.telegram.ask('/c hello', 'Correct ANTHROPIC_API_KEY');
  expect(stage.model.requests.length).toBeLessThanOrEqual(3);
  stage.model.on('hello', 'Hello again.');
  stage.telegram.press(card, 'Try again');
  await stage.telegram.next('Hello again.');
});

test('a rate limit and an overload are shown while they last, and then cleared away', async () => {
  const stage = await startCitadel();
  for (const [status, text] of [
    [429, 'Rate limited'],
    [529, 'overloaded'],
  ] as const) {
    let step: any = apiError(status);
    stage.model.on(`meet ${status}`, () => step);
    const progress = await stage.telegram.ask(`/c meet ${status}`, text);
    expect(labels(progress)).toEqual(['Stop']);
    step = `Past ${status}.`;
    await stage.telegram.next(step);
    await caughtUp(stage);
    expect(progress.deleted).toBe(true);
  }
});

test('a refusal that no waiting mends gives a card, and the next message is served', async () => {
  const stage = await startCitadel();
  const steps = { 'Your credit balance is too low': 'Add credit', Odd: 'citadel doctor' };
  for (const [refusal, next] of Object.entries(steps)) {
    stage.model.on(`meet ${refusal}`, apiError(400, refusal));
    expect(labels(await stage.telegram.ask(`/c meet ${refusal}`, next))).toEqual(['Try again']);
  }
  await caughtUp(stage);
});

test('a thread that is too long is offered a new one', async () => {
  const stage = await startCitadel();
  const { telegram, model } = stage;
  await telegram.ask('/c remember walrus', 'Understood');
  const tooLong = apiError(400, 'prompt is too long: 250000 tokens > 200000 maximum');
  model.on(/./, tooLong);
  const card = await telegram.ask('/c more', 'Start a new thread');
  model.on('more', 'Fresh.');
  telegram.press(card, 'Send it in a new thread');
  await telegram.next('Fresh.');
  expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain('walrus');
});

test('a killed process gives a card, and a lost thread starts anew and says so', async () => {
  const stage = await startCitadel();
  const { telegram, model } = stage;
  await telegram.ask('/c remember walrus', 'Understood');
  async function killWorker(text) {
    const held = heldStep();
    model.on(text, held.step);
    telegram.say(`/c ${text}`);
    await held.reached;
    const workers = processes().filter(({ parent }) => parent === stage.bot.child.pid);
    // One that is being replaced may be gone already.
    spawnSync('kill', ['-KILL', ...workers.map(({ pid }) => String(pid))]);
    expect(labels(await telegram.next('The thread is kept'))).toEqual(['Try again']);
  }
  await killWorker('first');
  await caughtUp(stage);
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('walrus');

  await killWorker('second');
  rmSync(`${stage.userHome}/.claude/projects`, { recursive: true });
  await caughtUp(stage);
  expect(shown(stage, 'this is a new one')).toHaveLength(1);
  expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain('walrus');
});

test('a silent process is ended, and Try again goes on in the same thread', async () => {
  // While the file `hurry` exists, the bot's ten minutes pass in a second.
  const hurry = `import { existsSync } from 'node:fs';
    const after = setTimeout, file = new URL('hurry', import.meta.url);
    globalThis.setTimeout = (act, ms, ...more) =>
      after(act, ms === 600_000 && existsSync(file) ? 1000 : ms, ...more);`;
  const stage = await setStage({ files: { 'hurry.mjs': hurry } });
  const { telegram, model, dir } = stage;
  await stage.start({ NODE_OPTIONS: `--import=${dir}/hurry.mjs` });
  await telegram.ask('/c remember walrus', 'Understood');
  stage.write({ hurry: '' });
  model.on('ponder', heldStep().step);
  const card = await telegram.ask('/c ponder', /stopped responding.*The thread is kept/);
  rmSync(`${dir}/hurry`);
  model.on('ponder', 'Pondered.');
  telegram.press(card, 'Try again');
  await telegram.next('Pondered.');
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('walrus');
});

test('a 10 MB line from Claude Code is served like any other', async () => {
  const stage = await startCitadel();
  const content = '0123456789'.repeat(1024 * 1024);
  stage.model.on('dump', tool('Write', { file_path: `${stage.dir}/big.txt`, content }), 'Dumped.');
  await stage.telegram.ask('/d dump', 'Dumped.');
  expect(readFileSync(`${stage.dir}/big.txt`)).toHaveLength(content.length);
  expect(JSON.stringify(stage.log('developer')).length).toBeLessThan(100_000);
});

test('a 10 MB answer arrives as a file, and not as thousands of messages', async () => {
  const stage = await startCitadel();
  const text = 'word '.repeat(2 * 1024 * 1024).trim();
  stage.model.on('talk', text);
  const { file } = await stage.telegram.ask('/c talk', (message) => message.file);
  expect(file.bytes).toHaveLength(text.length);
  expect(stage.telegram.messages.length).toBeLessThan(30);
});
