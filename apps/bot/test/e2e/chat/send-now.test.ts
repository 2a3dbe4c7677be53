import { heldStep, startCitadel, tool, until } from '@citadel/test-kit';

test('Send now takes a queued message into the run, or leaves it its turn; /compact shortens the thread', async () => {
  const { telegram, model } = await startCitadel({
    files: { '.claude/commands/avoid.md': 'Use anything but $0.' },
  });
  await telegram.ask('/compact', 'There is no thread to compact yet');
  const looking = heldStep(tool('Glob', { pattern: '*.css' }));
  const answering = heldStep('Blue it is.');
  model.on('Pick a colour', looking.step, answering.step);
  model.on('and a font', 'Serif.');
  telegram.say('/c Pick a colour');
  await looking.reached;

  const early = await telegram.ask('/c /avoid red', 'Queued behind');
  telegram.press(early, 'Send now');
  await until(() => early.text.includes('at the next step'));
  looking.release();
  await answering.reached;
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('Use anything but red.');
  await until(() => early.text.includes('It has reached'));

  const late = await telegram.ask('and a font', 'Queued behind');
  telegram.press(late, 'Send now');
  await until(() => late.text.includes('at the next step'));
  answering.release();
  await telegram.next('Blue it is.');
  await telegram.next('Serif.');
  expect(model.requests.map(({ prompt }) => prompt)).toEqual([
    'Pick a colour',
    'Pick a colour',
    'and a font',
  ]);

  await telegram.ask('/status', /Threads\n.*Consultant: 1% full \(1.1K of 1M tokens\)/);
  model.on('TEXT ONLY', '<summary>We chose blue.</summary>');
  await telegram.ask('/compact', /Compacted. It is now \d+% full/);
  await telegram.ask('Go on', 'Understood.');
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('We chose blue.');
  await telegram.ask('/new', 'Started a new thread');
  expect((await telegram.ask('/status', 'Status')).text).not.toContain('full');
});
