import { scaleFor } from '../src/page/costs/days';
import { toItems } from '../src/page/workers/items';

const itemsOf = (type: string, ...entries: object[]) =>
  toItems(
    entries.map((entry, id) => ({ id: String(id), category: 'c', entry })) as any,
    { id: 'me', type } as any,
  );

test('a terminal gets a tool’s input and output, and a chat only that it was used', () => {
  const entries = [
    { event: 'tool_use', toolUseId: 't', tool: 'Bash', summary: 'ls', input: { command: 'ls' } },
    { event: 'tool_result', toolUseId: 't', output: 'a.txt', isError: false },
  ];
  expect(itemsOf('terminal', ...entries)).toMatchObject([
    { input: { command: 'ls' }, output: 'a.txt' },
  ]);
  expect(itemsOf('chat', ...entries)).toMatchObject([{ summary: 'ls', output: undefined }]);
});

test('bare entries show, while another worker’s and those of unknown shapes do not', () => {
  const items = itemsOf(
    'chat',
    { role: 'ceo', text: 'How?' },
    { role: 'other', worker: 'other', text: 'Not mine' },
    { role: 'me', text: { not: 'text' } },
    { event: 'novel' },
    { event: 'run_end', outcome: 'answered' },
    { role: 'me', text: 'So.', specs: ['a1b2c3d4'] },
  );
  expect(items).toMatchObject([
    { text: 'How?', fromOwner: true },
    { text: 'So.', specs: ['a1b2c3d4'] },
    { kind: 'end' },
  ]);
});

test('a row names the job wherever another one takes over the log', () => {
  const step = (specId?: string) => ({ event: 'step', text: 'Checking', specId });
  const order = { role: 'ceo', text: 'Run', specId: 'b' };
  const items = itemsOf('terminal', step('a'), order, step('b'), step('a'), step('a'), step());
  expect(items.map(({ kind, specId = '' }) => `${kind} ${specId}`).join()).toBe(
    'switch a,step a,switch b,message b,step b,switch a,step a,step a,switch ,step ',
  );
});

test('the chart’s scale is a round amount that holds the tallest bar', () => {
  expect([0.003, 1, 6.09, 95].map(scaleFor)).toEqual([0.02, 2, 8, 100]);
});
