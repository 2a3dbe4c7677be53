import {
  citadelTool,
  finishSpec,
  heldStep,
  rolesFile,
  specBlock,
  startCitadel,
  testWithSandbox,
  until,
} from '@citadel/test-kit';
import { gitStage, write } from '../jobs/git-stage';
import { requestWith } from './parts';

const SETTINGS = 'config/project_roles.json';
const propose = (text: string) => citadelTool('propose_note', { text });

test('a model and a note that the owner taps hold from the next message on', async () => {
  const files = { [SETTINGS]: '// Ours\n{}\n', '.env': 'API_KEY=hunter2-hunter2-hunter2' };
  const { telegram, model, read } = await startCitadel({ files });
  const unfit = [propose('Use\u200b tabs'), propose('The key is hunter2-hunter2-hunter2')];
  model.on('remember', ...unfit, propose('We use *tabs*.'), 'Proposed.');
  for (const word of ['unasked', 'kept', 'removed']) model.on(word, `Heard ${word}.`);

  await telegram.ask('/c remember', 'Proposed.');
  const card = await telegram.next('Keep this note');
  expect(card.text).toMatch(/\nWe use \*tabs\*\.$/);
  const replies = requestWith(model, 'remember').toolResults.map(({ text }) => text);
  expect(replies.join()).toMatch(/invisible.*secret.*not kept until/);
  await telegram.ask('unasked', 'Heard unasked.');
  expect(requestWith(model, 'unasked').system).not.toContain('*tabs*');

  telegram.press(card, 'Keep');
  telegram.press(card, 'Keep');
  await telegram.upcoming('Note kept');
  await telegram.ask('/model opsu', '"opsu" does not fit');
  const choices = await telegram.ask('/model', 'Model: sonnet');
  telegram.press(choices, 'opus');
  telegram.press(choices, 'low');
  await telegram.upcoming(/Model: opus\nEffort: low/);
  await telegram.ask('kept', 'Heard kept.');
  expect(requestWith(model, 'kept')).toMatchObject({
    model: expect.stringContaining('opus'),
    effort: 'low',
    system: expect.stringContaining('- We use *tabs*.'),
  });
  expect(read(SETTINGS)).toBe('// Ours\n{\n  "notes": [\n    "We use *tabs*."\n  ]\n}\n');

  telegram.press(await telegram.ask('/notes', '1. We use *tabs*.'), 'Remove 1');
  await telegram.next('Removed');
  await telegram.ask('removed', 'Heard removed.');
  expect(requestWith(model, 'removed').system).not.toContain('*tabs*');
});

test('a routine that is asked for in words runs in a thread of its own, silently if it finds nothing', async () => {
  const citadel = await startCitadel({ files: rolesFile({ timezone: 'Asia/Tokyo' }) });
  const { telegram, model } = citadel;
  const routine = (cron: string) =>
    citadelTool('propose_routine', { id: 'flaky', cron, prompt: 'Find flakes.' });
  const status = () => JSON.parse(citadel.read('state/routines.json')).routines[0];
  const finding = heldStep(specBlock());
  const answers = ['NOTHING_TO_REPORT', finding.step];
  model.on('Find flakes.', () => answers.shift() ?? 'NOTHING_TO_REPORT');
  model.on('each Monday', routine('mondays'), routine('0 9 * * MON'), 'Proposed.');
  model.on('more often', routine('* * * * * *'), 'Proposed.');
  model.on('still there', 'Here.');

  const weekly = await telegram.ask('/c each Monday', 'Keep this routine?');
  expect(weekly.text).toMatch(
    /At 09:00, on Monday\n[^]*Find flakes\.\nNext:(\n• Mon .*, 09:00 GMT\+9){3}$/,
  );
  telegram.press(weekly, 'Keep');
  await telegram.upcoming('Routine kept');
  telegram.press(await telegram.ask('more often', /Every second[^]*It replaces[^]*Monday/), 'Keep');

  await finding.reached;
  await telegram.ask('still there', 'Here.');
  const list = await telegram.ask('/routines', /Next: .*\nLast: /);
  telegram.press(list, 'Run flaky');
  await telegram.next('already running');
  telegram.press(list, 'Pause');
  await telegram.upcoming('Paused');
  finding.release();
  await telegram.next('Add a cache');

  const requests = model.requests.filter(({ prompt }) => prompt.includes('Find flakes.'));
  expect(requests).toHaveLength(2);
  expect(JSON.stringify(requests)).not.toMatch(/each Monday|AskUserQuestion"|propose_routine/);
  expect(telegram.transcript()).not.toMatch(/nothing.to.report/i);
  expect(status()).toMatchObject({ id: 'flaky', paused: true, timezone: 'Asia/Tokyo' });

  await citadel.bot.kill('SIGKILL');
  await citadel.start();
  telegram.press(await telegram.ask('/routines', 'Paused'), 'Run flaky');
  await telegram.next(/⏰ flaky\nNothing to report/);
  telegram.press(list, 'Remove');
  await telegram.next('Removed');
  await until(() => !citadel.has('state/routines.json'));
  expect(citadel.has('state/routine.flaky_thread.json')).toBe(false);
});

testWithSandbox(
  'a routine starts a job, a retry takes a stronger model, and a new note reaches the review',
  async () => {
    const stage = await gitStage();
    const { telegram, model } = stage;
    const [weak, strong] = [
      heldStep(finishSpec('Too hard.', 'blocked')),
      heldStep(write('cache.js', '1')),
    ];
    model.on('Implement spec', propose('We use tabs.'), weak.step);
    model.on((request) => request.model.includes('opus'), strong.step, finishSpec());
    await telegram.ask('/model developer Sonnet', 'Model: sonnet');

    stage.write(rolesFile({ routines: [{ id: 'night', cron: '* * * * * *', run: 'all' }] }));
    await weak.reached;
    telegram.press(await telegram.ask('/routines', 'night'), 'Pause');
    await telegram.upcoming('Paused');
    weak.release();
    telegram.press(await telegram.next('Too hard.'), 'Try on opus');
    await strong.reached;
    telegram.press(await telegram.next('Keep this note'), 'Keep');
    await telegram.upcoming('Note kept');
    strong.release();
    await telegram.next(({ buttons }) => buttons.some(({ label }) => label.startsWith('Merge')));

    expect(requestWith(model, 'Review the result').system).toMatch(/- We use tabs\.$/);
    expect(stage.read('config/workers_registry.json')).not.toContain('opus');
    expect(telegram.transcript()).not.toMatch(/No approved spec|🛡/);
  },
);
