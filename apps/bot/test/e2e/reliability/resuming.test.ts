import { existsSync } from 'node:fs';
import { finishSpec, heldStep, testWithSandbox, tool, until } from '@citadel/test-kit';
import { gitStage, labels, verdict, write } from '../jobs/git-stage';

const asks = (question) =>
  tool('AskUserQuestion', {
    questions: [
      {
        question,
        header: 'Colour',
        multiSelect: false,
        options: ['Red', 'Blue'].map((label) => ({ label, description: label })),
      },
    ],
  });
const outside = (command) => tool('Bash', { command, dangerouslyDisableSandbox: true });

testWithSandbox(
  'a job that is killed at each step finishes, and repeats no finished one',
  async () => {
    // On the result, it waits until the project has a file "go".
    const check = (dir) => `test ! -f cache.js || until test -f ${dir}/go; do sleep 0.05; done`;
    const stage = await gitStage();
    const { telegram, model } = stage;
    stage.write({ 'config/project_roles.json': { version: 1, checks: [check(stage.dir)] } });
    await stage.bot.prints('Reloaded');
    const [developing, reviewed] = [heldStep(), heldStep()];
    model.on('Implement spec', write('cache.js', 'cache\n'), developing.step);
    model.on('Review the result', verdict(), reviewed.step);
    let { bot } = stage;
    async function crash() {
      await bot.kill('SIGKILL');
      bot = await stage.start();
    }

    telegram.say('/run s1');
    await developing.reached;
    // A kill can come before the agent has saved its history. The spec is then given anew.
    model.on(/Go on with the job|Earlier work/, finishSpec());
    await crash();
    await until(() => stage.log('developer').some(({ text }) => text?.startsWith('Checking: ')));
    const before = model.requests.length;
    await bot.kill('SIGKILL');
    stage.write({ go: '' });
    bot = await stage.start();
    await reviewed.reached;
    await crash();

    await telegram.next('Ready to merge');
    // A worker that outlives the bot may still end its turn, so only new runs count.
    const runs = model.requests.slice(before).filter(({ turn }) => turn === 0);
    expect(runs.map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining('Review the result'),
    ]);
    expect(telegram.transcript()).not.toContain('Resume');
  },
);

testWithSandbox(
  'a question frees its slot, is parked, and is answered after a restart',
  async () => {
    const settings = { parallelSpecs: 1, askTimeoutMinutes: 0.03 };
    const stage = await gitStage({ settings, specs: [{ id: 's1' }, { id: 's2' }] });
    const { telegram, model } = stage;
    model.on('Implement spec s1', asks('Which colour?'));
    model.on('The owner answers: Blue', write('cache.js', 'blue\n'), finishSpec());
    telegram.say('/run s1 s2');
    const card = await telegram.next(/Which colour.*parked/s);
    await telegram.next('before you merge · s2');
    await telegram.ask('/status', /s1.*Waits for your answer. Which colour\?/);
    await telegram.ask('/spec s1', /Waits for your answer · s1\n.*\nWhich colour\?/);
    await telegram.ask('/c good morning', 'Understood.');
    await telegram.ask('and what is next?', 'Understood.');

    await stage.bot.kill('SIGKILL');
    telegram.press(card, 'Blue');
    await stage.start();
    await telegram.next('before you merge · s1');
    expect(card.text).toContain('→ Blue');
    expect(model.requests.at(-1).prompt).toMatch(/^Review[^]*Blue \(in answer to "Which colour/);
  },
);

testWithSandbox(
  'a request that a job could not do without is parked, and then allowed once',
  async () => {
    const stage = await gitStage({ settings: { askTimeoutMinutes: 0.005 } });
    const { telegram, model } = stage;
    const mark = `${stage.userHome}/mark`;
    const held = heldStep();
    model.on('Implement spec', outside(`touch ${mark}`), finishSpec('I may not.', 'blocked'));
    model.on('has now allowed it', outside(`touch ${mark}`), held.step);
    await telegram.ask('/run s1', 'Blocked');
    await telegram.next(/outside the sandbox.*parked/s);
    telegram.press(await telegram.ask('/spec s1', 'Waits for your answer'), 'Answer');
    const card = await telegram.next(/outside the sandbox.*parked/s);
    expect(existsSync(mark)).toBe(false);
    telegram.press(card, 'Allow once');
    await held.reached;
    expect(existsSync(mark)).toBe(true);

    await stage.bot.kill('SIGKILL');
    await stage.start();
    expect(labels(await telegram.next('allowed something outside its sandbox'))).toContain(
      'Resume',
    );
  },
);

test("in a plan, a spec's spent budget parks its job, and the day's rings", async () => {
  const settings = { askTimeoutMinutes: 0.005, budgetUsd: { spec: 0.000001 } };
  const stage = await gitStage({ settings });
  const { telegram, model } = stage;
  model.on(/Go on (with the job|where you left off)/, finishSpec());
  await telegram.ask('/run all', /Plan finished[^]*Its budget is used up/);
  const card = await telegram.next(/budget is used up.*parked/s);

  stage.write({ 'config/project_roles.json': { version: 1, budgetUsd: { day: 0.000001 } } });
  await stage.bot.prints('Reloaded');
  telegram.press(card, 'Allow');
  const ofTheDay = await telegram.next("today's budget is used up");
  expect([card.silent, ofTheDay.silent]).toEqual([true, false]);
});
