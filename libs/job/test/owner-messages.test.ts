import { type Files, scratchRepository, writeFiles } from '@citadel/test-kit';
import { runJob, withdrawFollowUp } from '../src';
import { runWith, setUp } from './fixture';

test('a developer whose agent cannot be steered gets a message as its next run', async () => {
  const { order, host } = await setUp(scratchRepository({ answer: '1' }).dir);
  let waiting = [];
  let runs = 0;
  const talking = {
    ...host,
    messages: async () => waiting,
    emit: ({ type, id }: any) => {
      if (type === 'heard') waiting = waiting.filter((message) => message.id !== id);
    },
  };

  const job = await runWith(order, talking, (cwd) => {
    writeFiles(cwd, { answer: `run ${++runs}` });
    if (runs === 1) waiting = [{ id: 'm1', text: 'Make it 22' }];
  });

  expect(job.replies).toEqual([
    expect.stringMatching(/^Not checked yet/),
    expect.stringMatching(/^Accepted/),
  ]);
  expect(job.prompts[1]).toContain('The owner writes:\n\nMake it 22');
  expect(job).toMatchObject({ outcome: 'passed', evidence: { amendments: ['Make it 22'] } });
  expect(waiting).toEqual([]);
});

test('a question about a broken setup is answered, and the next attempt sets up again', async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const { order, host, model } = await setUp(dir, { setup: ['echo No disk; false'] });
  model.on('Why?', 'The disk is missing.');
  const { reason } = await runJob(order, host);

  const asked = await runJob({ ...order, followUp: 'Why?' }, host);

  expect(model.requests.at(-1).prompt).toMatch(/What failed last time[^]*No disk/);
  expect(asked).toMatchObject({ outcome: 'failed', reason, answer: 'The disk is missing.' });
  expect(await runJob(order, host)).toMatchObject({ code: 'setup-failed' });
});

test('a request that was stopped can be withdrawn, unless it has changed something', async () => {
  const { order, host } = await setUp(scratchRepository({ answer: '1' }).dir);
  const { commit } = await runWith(order, host, { answer: '2' });
  const stopAfter = (followUp: string, files: Files) => {
    const stop = new AbortController();
    return runWith({ ...order, followUp }, { ...host, signal: stop.signal }, (cwd) => {
      writeFiles(cwd, files);
      stop.abort();
      throw stop.signal.reason;
    });
  };

  await stopAfter('Why?', {});
  const standing = await withdrawFollowUp(order);
  expect([standing.outcome, standing.commit, standing.amendments]).toEqual([
    'passed',
    commit,
    undefined,
  ]);
  await stopAfter('Make it 3', { answer: '3' });
  expect(await withdrawFollowUp(order)).toBeUndefined();
});
