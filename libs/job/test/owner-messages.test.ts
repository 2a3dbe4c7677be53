import { scratchRepository, writeFiles } from '@citadel/test-kit';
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
