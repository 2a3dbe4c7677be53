import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import {
  scratchDir,
  scratchRepository,
  spawnCitadel,
  testWithSandbox,
  writeFiles,
} from '@citadel/test-kit';

const testOf = (assertion: string) =>
  `require('node:test')('free from ten', () => require('node:assert').equal(${assertion}));\n`;

const PROJECT = {
  'package.json': { scripts: { test: 'node --test' } },
  'price.js': 'module.exports = (count) => count;\n',
};
const CHANGE = { 'price.js': 'module.exports = (count) => (count >= 10 ? 0 : count);\n' };
const TEST = { 'price.test.js': testOf("require('./price')(20), 0") };

async function prove(cwd: string, args: string[] = [], PATH = process.env.PATH) {
  const HOME = scratchDir();
  const command = spawnCitadel(['prove', ...args], {
    cwd,
    env: { PATH, HOME, TMPDIR: scratchDir() },
  });
  const code = await command.exited;
  return { code, output: command.output(), HOME };
}

testWithSandbox(
  'it proves a branch with its uncommitted work, and leaves all as it was',
  async () => {
    const { dir, git, commit } = scratchRepository(PROJECT);
    git('switch', '--quiet', '--create', 'free');
    commit(CHANGE);
    writeFiles(dir, TEST);
    const state = () => [
      git('status', '--porcelain', '--ignored'),
      git('for-each-ref'),
      git('reflog'),
    ];
    const before = state();

    const { code, output, HOME } = await prove(dir);
    expect(output).toContain('Planting fault 1 of 3: price.js:1');
    expect(output.slice(output.indexOf('free with')))
      .toBe(`free with its uncommitted work, against main (${git('rev-parse', '--short=7', 'main')})
✓ npm test: passed all along
✓ Fails without the change: "free from ten"
✓ Tests noticed 2 of 3 deliberate faults. Missed: price.js:1, \`>=\` to \`>\`
✓ No old test was silenced.

Proven.
`);
    expect(code).toBe(0);
    expect(state()).toEqual(before);
    expect(existsSync(join(HOME, '.local'))).toBe(false);
  },
);

testWithSandbox("it exits 1 for a range with no test, and takes the config's checks", async () => {
  const { dir, commit } = scratchRepository({
    ...PROJECT,
    'config/project_roles.json': { checks: ['node --test'] },
  });
  commit(CHANGE);
  commit(TEST);
  const { code, output } = await prove(join(dir, 'config'), ['HEAD~2..HEAD~1', '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(output.slice(output.indexOf('{')))).toMatchObject({
    proven: false,
    reason: 'No test fails without the change.',
    checks: [{ command: 'node --test' }],
  });
  const untested = await prove(dir, ['HEAD~2..HEAD~1', '--proof', 'review']);
  expect(untested).toMatchObject({ code: 0, output: expect.stringContaining('Untested') });
});

testWithSandbox('what cannot be proven at all gets its reason and its mend', async () => {
  const { dir, commit } = scratchRepository({ notes: '1' });
  commit({ notes: '2' });
  const shallow = join(scratchDir(), 'shallow');
  execFileSync('git', ['clone', '--quiet', '--depth=1', `file://${dir}`, shallow]);
  const cases: [cwd: string, args: string[], words: RegExp][] = [
    [scratchDir(), [], /is not in a git repository/],
    [dir, ['nope..HEAD'], /no branch or commit "nope"/],
    [dir, [], /nothing to prove: main has no changes .* HEAD~1\.\.HEAD/],
    [dir, ['HEAD~1'], /no check to run.*--check/],
    [shallow, ['HEAD~1..HEAD'], /shallow.*fetch-depth: 0/],
  ];
  for (const [cwd, args, words] of cases) {
    expect(await prove(cwd, args)).toMatchObject({ code: 1, output: expect.stringMatching(words) });
  }
});

test('without a sandbox it runs nothing, and says how to get one', async () => {
  const { dir, commit } = scratchRepository(PROJECT);
  commit(CHANGE);
  const bin = scratchDir();
  symlinkSync(process.execPath, join(bin, 'node'));
  const { code, output } = await prove(dir, ['HEAD~1'], bin);
  expect(code).toBe(1);
  expect(output).toMatch(
    /^error: A branch's code runs only in the sandbox\. \S+ is not installed\./,
  );
});
