import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { heldStep, specQueue, startCitadel, testWithSandbox, tool, until } from '@citadel/test-kit';
import { labels, requestWith } from './parts';

testWithSandbox('nothing waits behind a command, and /stop ends its process', async () => {
  const citadel = await startCitadel({ files: specQueue({ id: 'idea', status: 'draft' }) });
  const { telegram, model } = citadel;
  const command = `sleep 600.${randomInt(1e9)}`;
  const isRunning = () => spawnSync('pgrep', ['-fx', command]).status === 0;
  model.on('hang', tool('Bash', { command: `true && ${command}` }));
  telegram.say('/d hang');
  await until(isRunning);

  const cancelled = await telegram.ask('/d unwanted', 'Queued behind 1 message.');
  const served = await telegram.ask('/d wanted next', 'Queued behind 2 messages.');
  expect(labels(cancelled)).toEqual(['Send now', 'Cancel']);
  telegram.press(cancelled, 'Cancel');
  await telegram.next('Cancelled.');
  expect((await telegram.ask('/status', 'Status')).text).toMatch(/running for .* 1 message queued/);
  await telegram.ask('/approve idea', 'Approved');
  expect(isRunning()).toBe(true);

  await telegram.ask('/stop developer', 'Stopped');
  expect(isRunning()).toBe(false);
  await telegram.next('Understood.');
  await until(() => cancelled.deleted && served.deleted);
  expect(requestWith(model, 'wanted next')).toBeDefined();
  expect(requestWith(model, 'unwanted')).toBeUndefined();
});

test('/stop all stops everything, and other words after /stop offer to', async () => {
  const { telegram, model } = await startCitadel();
  async function hang() {
    const held = heldStep();
    model.on('hang', held.step);
    telegram.say('/c hang');
    await held.reached;
  }
  await hang();
  await telegram.ask('/stop All', '⏹ Stopped');

  await hang();
  expect(labels(await telegram.ask('/stop it', 'nothing was stopped'))).toEqual(['Stop all']);
  telegram.press(await telegram.ask('/stop right now', 'Nothing was stopped'), 'Stop all');
  await telegram.upcoming('⏹ Stopped');
});
