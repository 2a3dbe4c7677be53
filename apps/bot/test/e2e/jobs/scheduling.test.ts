import { openLedger } from '@citadel/jsonl-logger';
import { readEvidence } from '@citadel/spec-store';
import { finishSpec, heldStep, tool } from '@citadel/test-kit';
import { gitStage, write } from './git-stage';

test('jobs run side by side up to parallelSpecs, in order of approval, and `after` waits', async () => {
  const specs = [{ id: 'late', after: ['s1'] }, { id: 's1' }, { id: 's2' }, { id: 's3' }];
  const stage = await gitStage({ specs });
  const { telegram, model } = stage;
  const [one, two] = ['s1', 's2'].map((id) => {
    const held = heldStep(finishSpec());
    model.on(`Implement spec ${id}`, write(`${id}.js`, id), held.step);
    return held;
  });
  model.on('Implement spec late', tool('Glob', { pattern: '*.js' }), finishSpec());

  const queued = await telegram.ask('/run s3, s2, s1, late', 'Queued');
  expect(queued.text).toMatch(/late Add a cache, after s1\n.*s3 Add a cache$/);
  await Promise.all([one.reached, two.reached]);
  expect(specs.map(({ id }) => stage.status(id))).toEqual([
    'approved',
    'executing',
    'executing',
    'approved',
  ]);

  one.release();
  await telegram.next('Nothing changed · late');
  await telegram.next('before you merge · s3');
  const late = model.requests.findLast(({ prompt }) => prompt.startsWith('Implement spec late'));
  expect(late.toolResults[0].text).toContain('s1.js');
});

test('on a machine with one place a job says that it waits, and a conversation does not', async () => {
  const { telegram, model } = await gitStage({
    specs: [{ id: 's1' }, { id: 's2' }],
    env: { CITADEL_MAX_JOBS: '1', CITADEL_MAX_CHECKS: '1' },
  });
  const held = heldStep(finishSpec());
  model.on('Implement spec s1', write('s1.js', '1'), held.step);
  await telegram.ask('/run s2, s1', 'Waiting for this machine');
  await held.reached;
  await telegram.ask('/status', 's2 Add a cache: waiting for this machine');
  await telegram.ask('/c hello', 'Understood');
  held.release();
  await telegram.next('before you merge · s2');
});

test('a cycle is refused, and a queued job that loses its approval never starts', async () => {
  const stage = await gitStage({
    specs: [
      { id: 'hen', after: ['egg'] },
      { id: 'egg', after: ['hen'] },
      { id: 'idea', status: 'draft' },
      { id: 'next', after: ['idea'] },
    ],
  });
  const { telegram } = stage;
  await telegram.ask('/run hen', 'cycle');
  await telegram.ask('/run next', 'after idea');
  await telegram.ask('/reject next', 'taken off the queue: it is rejected');
  expect(stage.model.requests).toEqual([]);
});

test("at a spec's budget the job pauses and asks, and goes on or stops as told", async () => {
  const stage = await gitStage({ settings: { budgetUsd: { spec: 0.001 } } });
  const { telegram, model } = stage;
  model.on('Implement spec', write('cache.js', '1'), write('more.js', '2'), finishSpec());
  model.on('paused for budget', write('later.js', '3'), finishSpec());

  const pause = await telegram.ask('/run s1', "this spec's budget is used up");
  expect(model.requests).toHaveLength(1);
  telegram.press(pause, 'more');
  const again = await telegram.next(({ text, id }) => text.includes('used up') && id !== pause.id);
  telegram.press(again, 'Stop');
  const card = await telegram.next('⏹ Stopped');
  expect(card.text).toMatch(/cache\.js[^]*later\.js/);
  expect([model.requests.length, stage.status()]).toEqual([2, 'approved']);
});

test("at the day's budget a conversation waits, and the ledger adds up each run's own cost", async () => {
  const stage = await gitStage({ settings: { budgetUsd: { day: 0.001 } } });
  const { telegram, model } = stage;
  await telegram.ask('/c one', 'Understood');
  const pause = await telegram.ask('/c two', "today's budget is used up");
  expect(model.requests).toHaveLength(1);
  telegram.press(pause, 'more');
  await telegram.next('Understood');

  const costs = stage.log('consultant').flatMap(({ costUsd }: any) => costUsd ?? []);
  expect(costs[1]).toBeCloseTo(costs[0], 6);
  const shown = /In all: \$([\d.]+)/.exec((await telegram.ask('/cost', 'Today')).text)[1];
  expect(Number(shown)).toBeCloseTo(2 * costs[0], 2);
});

test("runs side by side share the day's budget", async () => {
  // A request costs $0.003, so the budget lasts for four.
  const { telegram, model } = await gitStage({ settings: { budgetUsd: { day: 0.011 } } });
  const look = tool('Glob', { pattern: '*' });
  const held = heldStep(look);
  model.on('slow', held.step, look, look, 'Slow is done.');
  model.on('quick', look, look, 'Quick is done.');
  telegram.say('/c slow');
  await held.reached;
  await telegram.ask('/w:reviewer quick', 'Quick is done.');
  held.release();
  await telegram.next("today's budget is used up");
  expect(model.requests).toHaveLength(4);
});

test('what a run has cost is counted even if the bot is killed before it ends', async () => {
  const stage = await gitStage({ settings: { budgetUsd: { spec: 100 } } });
  const held = heldStep();
  stage.model.on('Implement spec', write('cache.js', '1'), held.step);
  stage.telegram.say('/run s1');
  await held.reached;
  await stage.bot.kill('SIGKILL');
  stage.model.on(/Implement spec|Go on with the job/, finishSpec());
  await stage.start();
  await stage.telegram.next('before you merge');
  const evidence = await readEvidence(`${stage.dir}/state`, 's1');
  const { bySpec } = await openLedger(`${stage.dir}/state/costs`).totals();
  expect([evidence.costUsd, evidence.durationMs > 0]).toEqual([expect.closeTo(bySpec.s1, 6), true]);
  expect((await stage.telegram.ask('/cost', 'Today')).text).toMatch(/\$0\.0\d*[1-9]\d* · s1/);
});
