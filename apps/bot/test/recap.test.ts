import { recapFrom } from '../src/workers/recap';

const at = (second: number) => new Date(second * 1000).toISOString();
const log = [
  { runId: 'a', role: 'ceo', text: 'What is here?' },
  { runId: 'a', event: 'tool_use', tool: 'Read', summary: 'README.md' },
  { runId: 'a', role: 'developer', text: 'A shop.' },
  { runId: 'b', role: 'ceo', text: 'Rename it.' },
  { runId: 'b', event: 'tool_use', tool: 'Bash', summary: 'git mv shop store', toolUseId: 'mv' },
  { runId: 'b', event: 'tool_result', toolUseId: 'mv', output: 'no such file', isError: true },
].map((entry, index) => ({ ...entry, ts: at(index) })) as any[];
const recap = (until: number, prompt: string) =>
  recapFrom(log, 'Developer', { from: at(1), to: at(until), prompt }).split('\n\n');

test('an agent that is only told to go on gets the request, and the steps taken for it', () => {
  expect(recap(4, 'Continue the last request.')).toEqual([
    'Owner: What is here?',
    'Developer: A shop.',
    'Owner: Rename it.',
    'Used Bash: git mv shop store',
  ]);
});

test('a step that failed is not taken for done', () => {
  expect(recap(5, 'Go on.').at(-1)).toBe('Used Bash, which failed: git mv shop store');
});

test('a recap leaves out the message that follows it as the prompt', () => {
  expect(recap(3, 'Rename it.').at(-1)).toBe('Developer: A shop.');
});
