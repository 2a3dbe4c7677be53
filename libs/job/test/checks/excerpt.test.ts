import { spawnSync } from 'node:child_process';
import { scratchDir } from '@citadel/test-kit';
import { excerpt } from '../../src/checks/excerpt';

const TESTS = `const { test } = require('node:test');
for (let n = 0; n < 40; n++) test('case ' + n, () => require('node:assert').notEqual(n, 20));`;

test.each(['tap', 'spec'])(
  'of a long %s report, the card gets the failure and its error',
  (form) => {
    const cwd = scratchDir({ 'a.test.js': TESTS });
    const args = ['--test', `--test-reporter=${form}`];
    const { stdout } = spawnSync(process.execPath, args, { cwd, env: {}, encoding: 'utf8' });
    const shown = excerpt(stdout, 600);
    expect(shown).toMatch(/case 20[^]*20 != 20[^]*a\.test\.js:2/);
    expect(shown).not.toContain('node:internal/test_runner/test');
  },
);

test('where old failures come first, the card gets the new one', () => {
  const output = `not ok 1 - refreshes\n${'.'.repeat(99)}\nnot ok 2 - fresh\n${'.'.repeat(99)}`;
  expect(excerpt(output, 16, 'sums › fresh')).toBe('…not ok 2 - fresh…');
});

test.each([
  'npm notice\nnpm notice New major version of npm available! 10.8.2 -> 11.0.0\nnpm notice',
  '[notice] A new release of pip is available: 24.0 -> 25.0',
  '   ╭────────╮\n   │        │\n   │ Update available! 9.1.0 → 10.0.0 │\n   ╰────────╯',
  'npm error Lifecycle script `test` failed with error:\nnpm error code 1\nnpm error path /copy',
])('the cause is shown, and not what follows it: %j', (notice) => {
  expect(excerpt(`the cause\n${notice}\n`, 20)).toBe('the cause');
});

test('other output is shown by its end, and a short one whole', () => {
  expect(excerpt('building\nerror: no rule\n', 14)).toBe('…error: no rule');
  expect(excerpt('ok 1\n\x1b[31mnot ok 2\x1b[0m\n', 600)).toBe('ok 1\nnot ok 2');
});
