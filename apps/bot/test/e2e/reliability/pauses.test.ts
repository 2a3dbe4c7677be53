import {
  apiError,
  finishSpec,
  heldStep,
  rolesFile,
  scratchDir,
  scratchRepository,
  setStage,
  specQueue,
  startCitadel,
  startSubscription,
  until,
} from '@citadel/test-kit';
import { labels, verdict, write } from '../jobs/git-stage';

test('a usage limit pauses jobs and messages, through a restart, and nothing is sent into it', async () => {
  const { dir } = scratchRepository(rolesFile({ timezone: 'Asia/Kolkata' }));
  const { env } = await startSubscription(scratchDir());
  const stage = await setStage({ dir, env, files: specQueue({ id: 's1' }) });
  const { telegram, model } = stage;
  const resetsAt = Date.UTC(2099, 0, 1);
  const held = heldStep(write('cache.js', 'cache\n'));
  model.reportUsage({ '7d': { used: 0.25, resetsAt: Date.now() + 86_400_000 } });
  model.on('Implement spec', held.step);
  model.on('held you up', finishSpec());
  model.on('Review the result', verdict());
  model.on('tidy up', 'Tidied.');
  const bot = await stage.start();
  telegram.say('/run s1');
  await held.reached;
  const limit = model.limit({ until: resetsAt });
  held.release();

  const notice = await telegram.next("Paused: Claude's 5-hour limit is reached");
  expect(notice.text).toContain('1 Jan 2099, 05:30');
  await telegram.ask('/d tidy up', 'goes on by itself');
  await telegram.ask('/d and more', /Queued behind.*goes on by itself/s);
  await telegram.ask('/c never mind', 'goes on by itself');
  await telegram.ask('/stop consultant', 'Stopped');
  await telegram.ask('/status', /s1.*: paused.*75% of the weekly limit is left/s);
  await until(
    () => stage.has('state/pauses.json') && stage.read('state/jobs.json').includes('2099'),
  );
  expect(JSON.parse(stage.read('state/pauses.json')).pauses).toMatchObject([
    { account: 'claude', until: '2099-01-01T00:00:00.000Z' },
  ]);

  await bot.kill('SIGKILL');
  model.on('Go on with the job', finishSpec());
  await stage.start();
  await until(async () => /s1.*: paused/.test((await telegram.ask('/status', 'Status')).text));
  expect(limit.refused).toHaveLength(1);
  limit.until = 0;
  telegram.press(notice, 'Try now');
  await telegram.next('Tidied.');
  await telegram.next('before you merge');
  expect(telegram.messages.filter((one) => labels(one).includes('Try now'))).toEqual([notice]);
  expect(telegram.transcript()).not.toMatch(/Resume|Failed/);
});

test('after an overload a message is answered by itself', async () => {
  const { telegram, model } = await startCitadel({ env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
  model.on('hello', () => (model.requests.length === 1 ? apiError(529) : 'Through.'));
  await telegram.ask('/c hello', 'overloaded. Citadel keeps trying');
  await telegram.next('Through.');
  expect(model.requests[1].receivedAt - model.requests[0].receivedAt).toBeGreaterThan(5000);
});
