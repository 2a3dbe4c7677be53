import { apiError, finishSpec, heldStep, until, toDeveloper } from '@citadel/test-kit';
import { png } from '../chat/parts';
import { gitStage, labels, sh, verdict, write } from './git-stage';

const evidenceOf = (stage) => JSON.parse(stage.read('state/evidence/s1/evidence.json')).evidence;
const sent = (stage) => JSON.stringify(stage.model.requests.at(-1).messages);
const reviews = ({ model }) =>
  model.requests.filter(({ prompt, turn }) => prompt.includes('Review the result') && turn === 0);

test('a reply reaches a running job at its next step, and one during the review opens it again', async () => {
  const stage = await gitStage({ settings: { checks: ['test -f cache.js'] } });
  const { telegram, model } = stage;
  const working = heldStep(finishSpec());
  const recolouring = heldStep(['Switching to blue.', write('cache.js', 'blue\n')]);
  const reviewing = heldStep(verdict());
  model.on(
    'Implement spec',
    write('cache.js', 'red\n'),
    working.step,
    recolouring.step,
    'It is blue now.',
  );
  model.on('Go on with the job', finishSpec());
  model.on('Review the result', reviewing.step);
  model.on(toDeveloper('and dark'), write('cache.js', 'dark blue\n'), finishSpec());

  const started = await telegram.ask('/run s1', 'Started');
  await working.reached;
  const notice = await telegram.ask('wait, use blue', 'Kept for the developer', {
    replyTo: started,
    photo: png(),
  });
  working.release();
  await recolouring.reached;
  expect(sent(stage)).toMatch(/Not checked yet[^]*wait, use blue[^]*image\/png/);
  await until(() => notice.text.includes('It has reached the developer'));
  recolouring.release();
  await telegram.next('Switching to blue.');

  await reviewing.reached;
  await telegram.ask('and dark', 'Kept for the developer', { replyTo: notice });
  reviewing.release();
  telegram.press(
    await telegram.next(({ buttons }) => labels({ buttons }).includes('Merge')),
    'Merge',
  );
  await telegram.next('Merged');
  expect(stage.read('cache.js')).toBe('dark blue\n');
  expect(reviews(stage)).toHaveLength(2);
  expect(evidenceOf(stage).amendments).toEqual([
    expect.stringMatching(/^wait, use blue/),
    'and dark',
  ]);
});

test('words for a queued job, and for one that a kill cuts short, are kept until it goes on', async () => {
  const stage = await gitStage({
    settings: { parallelSpecs: 1 },
    specs: [{ id: 's1' }, { id: 's2' }],
  });
  const { telegram, model } = stage;
  const working = heldStep();
  model.on('Implement spec s1', working.step);
  const started = await telegram.ask('/run s1', 'Started');
  const queued = await telegram.ask('/run s2', 'Queued');
  await working.reached;
  const first = await telegram.ask('use blue', 'Kept for the developer', { replyTo: started });
  const second = await telegram.ask('use green', 'Kept for the developer', { replyTo: queued });
  await telegram.ask('/status', 'Working');

  await stage.bot.kill('SIGKILL');
  model.on(toDeveloper('use blue'), write('cache.js', 'blue\n'), finishSpec());
  await stage.start();
  await until(
    () => [first, second].every(({ text }) => text.includes('It has reached')),
    telegram.transcript,
  );
  expect(model.requests.some(({ prompt }) => /Implement spec s2[^]*use green/.test(prompt))).toBe(
    true,
  );
  await until(() => evidenceOf(stage).outcome === 'passed');
  expect(evidenceOf(stage).amendments).toEqual(['use blue']);
});

test('a question to a card gets its answer, and the card stands', async () => {
  const stage = await gitStage({
    settings: { checks: ['test -f cache.js'] },
    specs: [{ id: 's1', proof: 'review' }],
  });
  const { telegram, model } = stage;
  const unchanging = () => ({
    ...evidenceOf(stage),
    costUsd: 0,
    shares: [],
    durationMs: 0,
    updatedAt: 0,
  });
  model.on('Implement spec', finishSpec('Which cache?', 'blocked'));
  model.on('which are there', 'Redis, or a map.');
  model.on(toDeveloper('a map'), write('cache.js', 'map\n'), finishSpec());
  model.on('why is this file there', sh('cat cache.js'), 'It holds the map.');
  model.on('are you sure', finishSpec('Quite sure.'));

  const blocked = await telegram.ask('/run s1', 'Blocked');
  let before = unchanging();
  const options = await telegram.ask(
    'which are there?',
    /Redis, or a map[^]*the last card stands/,
    {
      replyTo: blocked,
    },
  );
  expect(unchanging()).toEqual(before);
  expect(labels(options)).toContain('Retry');

  const ready = await telegram.ask('a map', 'Ready to merge', { replyTo: blocked });
  before = unchanging();
  const answer = await telegram.ask('why is this file there?', 'It holds the map.', {
    replyTo: ready,
  });
  await telegram.ask('are you sure?', 'Quite sure.', { replyTo: answer });
  telegram.fail('download', { status: 502, html: true });
  await telegram.ask('and this?', /nothing was passed on[^]*card stands/, {
    replyTo: ready,
    photo: png(),
  });

  const stopped = heldStep();
  model.on('never mind', stopped.step);
  telegram.say('never mind', { replyTo: ready });
  await stopped.reached;
  await telegram.ask('/stop s1', /Stopped[^]*card stands/);

  model.on('how big', apiError(400));
  const failed = await telegram.ask('how big is it?', /failed[^]*card stands/, { replyTo: ready });
  const looking = heldStep(sh('wc cache.js'));
  model.on('how big', looking.step, 'One line, of four bytes.');
  telegram.press(failed, 'Send again');
  await looking.reached;
  await telegram.ask('and in bytes?', 'Kept for the developer', { replyTo: ready });
  looking.release();
  await telegram.upcoming('card stands');
  expect(unchanging()).toEqual(before);
  expect(before.amendments).toEqual(['a map']);
  expect(reviews(stage)).toHaveLength(1);
  expect(labels(ready)).toContain('Merge');
  telegram.press(ready, 'Merge');
  await telegram.next('Merged');
});
