import { setTimeout as sleep } from 'node:timers/promises';
import { scratchDir, setStage, startCitadel, startSubscription } from '@citadel/test-kit';

test("a key in Claude Code's settings runs the workers, and is redacted", async () => {
  const key = 'Heron-of-the-settings-7Qx';
  const HOME = scratchDir({ '.claude/settings.json': { env: { ANTHROPIC_AUTH_TOKEN: key } } });
  const { telegram, model } = await startCitadel({ env: { HOME, ANTHROPIC_API_KEY: undefined } });
  model.on('tell', `It is ${key}.`);

  await telegram.ask('/c tell', 'It is [secret].');
  expect([...model.keys]).toEqual([key]);
});

test('a bot that is stopped during a slow refresh of the login exits only once that is saved', async () => {
  const subscription = await startSubscription(scratchDir(), { expired: true });
  const longerThanTheShutdownLimit = 5500;
  const begun = new Promise<void>((resolve) => {
    subscription.onRefresh = () => (resolve(), sleep(longerThanTheShutdownLimit));
  });
  const stage = await setStage({ env: subscription.env });
  const bot = await stage.start();
  await begun;

  await bot.kill();
  expect(subscription.isLoggedIn()).toBe(true);
});
