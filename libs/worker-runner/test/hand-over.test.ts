import { RunNotes } from '../src/threads/hand-over';

test('a hand-over tells which steps failed, and leaves out what the others printed', () => {
  const notes = new RunNotes();
  const step = (id: string, summary: string, output: string, isError: boolean) => {
    notes.hear({ type: 'tool-use', id, kind: 'command', tool: 'Bash', summary, input: {} } as any);
    notes.hear({ type: 'tool-result', id, output, isError });
  };
  step('1', 'ls', 'shop', false);
  step('2', 'git mv shops store', 'bad source', true);

  expect(notes.since(0).split('\n')).toEqual([
    'Used Bash: ls',
    'Used Bash: git mv shops store',
    'Failed: bad source',
  ]);
});
