import { scaleFor } from '../src/page/costs/days';
import { editLines, fileDiffs } from '../src/page/text/diffs';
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

test('a diff is split into files, also binary, deleted, oddly named and cut off ones', () => {
  const files = fileDiffs(
    [
      'diff --git a/a b.js b/a b.js\n--- a/a b.js\t\n+++ b/a b.js\t\n@@ -7,2 +7,2 @@\n same\n-old\n+new',
      'diff --git a/logo.png b/logo.png\nindex 1..2 100644\nBinary files a/logo.png and b/logo.png differ',
      'diff --git "a/\\303\\251" "b/\\303\\251"\n--- "a/\\303\\251"\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone',
      'diff --git a/cut.js b/cut.js\n--- a/cut.js\n+++ b/cut.js\n@@ -1,90 +1,90 @@\n-start',
    ].join('\n'),
  );
  expect(files.map(({ path }) => path)).toEqual(['a b.js', 'logo.png', 'é', 'cut.js']);
  expect(files[0].lines).toEqual([
    { kind: 'same', text: 'same', number: 7 },
    { kind: 'removed', text: 'old', number: 8 },
    { kind: 'added', text: 'new', number: 8 },
  ]);
  expect(files[1].lines.at(-1).text).toContain('Binary files');
  expect(files[3].lines.at(-1)).toMatchObject({ kind: 'removed', text: 'start' });
  expect(editLines({ before: '', after: 'one' })).toEqual([{ kind: 'added', text: 'one' }]);
});

test('the chart’s scale is a round amount that holds the tallest bar', () => {
  expect([0.003, 1, 6.09, 95].map(scaleFor)).toEqual([0.02, 2, 8, 100]);
});
