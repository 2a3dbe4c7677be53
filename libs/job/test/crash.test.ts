import { chmodSync, existsSync, readdirSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onCleanUp, scratchDir, scratchRepository, writeFiles } from '@citadel/test-kit';
import { discardJob, undoMerge } from '../src';
import { finishedJob, merge, read, sh } from './fixture';

const NAMES = ['a', 'b', 'c.slow', 'd'];
const version = (text: string) => Object.fromEntries(NAMES.map((name) => [name, `${text}\n`]));

/**
 * A job, and a way to lose power while it is merged or undone: at the given moment the disk is
 * copied, and afterwards that copy is put back.
 */
async function jobOnFragileDisk() {
  const owner = scratchRepository({ ...version('old text'), '.gitattributes': '*.slow filter=s' });
  const job = await finishedJob(owner.dir, { ...version('new text'), 'a-new/file': 'new' });
  const [disk, bin] = [scratchDir(), scratchDir()];
  const parts = Object.entries({ project: owner.dir, home: dirname(job.order.stateDir) });
  const copy = parts
    .map(([name, dir]) => `test -e '${disk}/${name}' || cp -a '${dir}' '${disk}/${name}'`)
    .join('; ');

  /** `left` is a script for what git had done by then. */
  async function losePower(moment: 'files' | RegExp, action: () => unknown, left = '') {
    const { PATH } = process.env;
    onCleanUp(() => (process.env.PATH = PATH));
    if (moment === 'files') owner.git('config', 'filter.s.smudge', `${copy}; cat`);
    else {
      const git = sh('/', 'command -v git').trim();
      const atMoment = `if echo "$*" | grep -Eq '${moment.source}'; then ${copy}; fi`;
      writeFiles(bin, { git: `#!/bin/sh\n${atMoment}\nexec '${git}' "$@"` });
      chmodSync(join(bin, 'git'), 0o755);
      process.env.PATH = `${bin}:${PATH}`;
    }
    await action();
    process.env.PATH = PATH;
    const landed = owner.git('rev-parse', 'main');
    for (const [name, dir] of parts) sh('/', `rm -rf '${dir}'; mv '${disk}/${name}' '${dir}'`);
    sh(owner.dir, `git config filter.s.smudge cat; landed=${landed}; ${left}`);
  }

  const state = () => ({
    commits: Number(owner.git('rev-list', '--count', 'main')),
    status: owner.git('status', '--short'),
    texts: [...new Set(NAMES.map((name) => read(owner.dir, name)))],
    leftBehind: [
      ...sh(owner.dir, 'find .git -name "*.lock"').split('\n').filter(Boolean),
      ...readdirSync(join(owner.dir, '.git')).filter((name) => name.startsWith('citadel')),
    ],
  });
  return { ...job, owner, losePower, state };
}

const MERGED = { commits: 2, status: '', texts: ['new text\n'], leftBehind: [] };

test('a merge that died among the files completes, though one is cut short and one is missing', async () => {
  const job = await jobOnFragileDisk();
  await job.losePower('files', () => merge(job));
  expect(existsSync(join(job.owner.dir, '.git/index.lock'))).toBe(true);
  truncateSync(join(job.owner.dir, 'a'), 3);
  truncateSync(join(job.owner.dir, 'a-new/file'), 0);
  expect(await merge(job)).toMatchObject({ outcome: 'merged' });
  expect(job.state()).toEqual(MERGED);
});

test.each([
  ['before it began', ''],
  ['with empty locks', 'touch .git/HEAD.lock .git/refs/heads/main.lock'],
  ['with a written lock', 'echo $landed > .git/refs/heads/main.lock; touch .git/HEAD.lock'],
  ['after it, with a file lost', 'git update-ref refs/heads/main $landed; : > b'],
])('a merge that died in moving the branch, %s, completes', async (_, left) => {
  const job = await jobOnFragileDisk();
  await job.losePower(/^update-ref .*refs.heads.main/, () => merge(job), left);
  expect((await merge(job)).outcome).toMatch(/^(already-)?merged$/);
  expect(job.state()).toEqual(MERGED);
});

test("a merge that died in deleting the job's refs leaves no lock", async () => {
  const job = await jobOnFragileDisk();
  const locks = ['refs/citadel/job-1/result', 'refs/heads/citadel-job/job-1', 'packed-refs'];
  const left = locks.map((name) => `touch .git/${name}.lock`).join('; ');
  await job.losePower(/^update-ref --stdin/, () => merge(job), left);
  expect(await merge(job)).toMatchObject({ outcome: 'already-merged' });
  expect(job.state()).toEqual(MERGED);
});

test('an undo that died among the files completes', async () => {
  const job = await jobOnFragileDisk();
  await merge(job);
  await job.losePower('files', () => undoMerge(job.order), ': > a');
  expect(await undoMerge(job.order)).toMatchObject({ outcome: 'undone' });
  expect(job.state()).toEqual({ ...MERGED, commits: 3, texts: ['old text\n'] });
});

test('an edit that the owner made after the crash is kept and named, and the rest is taken back', async () => {
  const job = await jobOnFragileDisk();
  await job.losePower('files', () => merge(job), 'echo mine > b');
  expect(await merge(job)).toEqual({ outcome: 'edits-in-the-way', files: ['b'] });
  expect(job.state()).toEqual({
    commits: 1,
    status: 'M b',
    texts: ['old text\n', 'mine\n'],
    leftBehind: [],
  });
});

test('discarding after the crash takes the half-written files back', async () => {
  const job = await jobOnFragileDisk();
  await job.losePower('files', () => merge(job));
  await discardJob(job.order);
  expect(job.state()).toEqual({ ...MERGED, commits: 1, texts: ['old text\n'] });
});

test.each([
  ['index.lock', 'rm .git/index.lock; touch .git/index.lock'],
  ['refs/heads/main.lock', 'touch .git/refs/heads/main.lock'],
])("another program's %s is left alone and named", async (lock, left) => {
  const job = await jobOnFragileDisk();
  await job.losePower('files', () => merge(job), left);
  expect(await merge(job)).toMatchObject({
    outcome: 'failed',
    code: 'git-busy',
    reason: expect.stringContaining(lock),
  });
  sh(job.owner.dir, `rm .git/${lock}`);
  await merge(job);
  expect(job.state()).toEqual(MERGED);
});

test('when git alone dies among the files, they are taken back at once', async () => {
  const job = await jobOnFragileDisk();
  const once = join(scratchDir(), 'once');
  job.owner.git(
    'config',
    'filter.s.smudge',
    `test -e ${once} || { touch ${once}; kill -9 0; }; cat`,
  );
  expect(await merge(job)).toMatchObject({ outcome: 'failed', code: 'git-killed' });
  expect(job.state()).toEqual({ ...MERGED, commits: 1, texts: ['old text\n'] });
  await merge(job);
  expect(job.state()).toEqual(MERGED);
});
