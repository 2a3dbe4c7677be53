import { checkLines } from '../../src/cards/checks';
import { diffstat } from '../../src/cards/diffstat';
import { lines } from '../../src/text/rich';

test('a file has one line, which also tells of a change of mode, or a link', () => {
  const file = { status: 'modified', added: 0, removed: 0, binary: false } as const;
  const files = [
    { ...file, path: 'run' },
    { ...file, path: 'a\n✅ fine', added: 1 },
    { ...file, path: 'key', status: 'added', link: true },
  ];
  expect(lines(...diffstat(files)).text).toBe(
    '3 files, +1 −0\nrun mode changed\na⟨U+000A⟩✅ fine +1 −0\nkey symbolic link, added',
  );
});

test('a renamed file is one file, with only the lines that differ', () => {
  const renamed = { from: 'old.js', added: 2, removed: 1 };
  const files = [
    { path: 'new.js', status: 'added', added: 41, removed: 0, binary: false, renamed },
    { path: 'old.js', status: 'deleted', added: 0, removed: 40, binary: false },
  ] as const;
  expect(lines(...diffstat([...files])).text).toBe(
    '1 file, +2 −1\nnew.js +2 −1, renamed from old.js',
  );
});

test('a check that was already failing shows why', () => {
  const after = { result: 'failed', output: '.env: No such file', durationMs: 0 } as const;
  const check = { command: 'make test', source: 'project', verdict: 'already-failing' } as const;
  expect(checkLines([{ ...check, after, blocks: false }]).text).toContain('.env: No such file');
});

test('a check that cannot work shows its cause and the mend, and a flaky one has no tick', () => {
  const cause = { kind: 'tool', text: 'Install jest.', line: 'jest: not found' } as const;
  const run = { output: 'jest: not found\nmuch else', durationMs: 0 };
  const check = { command: 'npm test', source: 'project' } as const;
  const { text } = checkLines([
    {
      ...check,
      verdict: 'cannot-work',
      after: { ...run, result: 'could-not-run', cause },
      blocks: true,
    },
    { ...check, verdict: 'flaky', after: { ...run, result: 'passed' }, blocks: false },
  ]);
  expect(text).toMatch(
    /^❌ npm test: cannot work.*\nInstall jest.\njest: not found\n⚠️ npm test: is flaky$/,
  );
});
