import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanUp, scratchDir, scratchRepository, writeFiles } from '@citadel/test-kit';
import { undoMerge } from '../src';
import { finishedJob, merge, read } from './fixture';

test('a project that is a submodule is merged in its own checkout', async () => {
  const library = scratchRepository({ answer: '1' });
  const { dir, git } = scratchRepository({ other: '1' });
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.dir, 'lib');
  const job = await finishedJob(join(dir, 'lib'), { answer: '2' });
  expect(await merge(job)).toMatchObject({ outcome: 'merged' });
  expect([read(dir, 'lib/answer'), git('-C', 'lib', 'status', '--short')]).toEqual(['2', '']);
});

test('a file outside a sparse checkout is no edit in the way, and one that the owner hides from git is', async () => {
  const { dir, git } = scratchRepository({ answer: '1', 'far/a': '1' });
  const job = await finishedJob(dir, { answer: '2', 'far/a': '2' });
  git('update-index', '--skip-worktree', 'answer');
  writeFiles(dir, { answer: 'mine' });
  expect(await merge(job)).toEqual({ outcome: 'edits-in-the-way', files: ['answer'] });

  writeFiles(dir, { answer: '1' });
  git('sparse-checkout', 'set', 'near');
  expect(await merge(job)).toMatchObject({ outcome: 'merged' });
  expect([git('show', 'main:far/a'), git('status', '--short')]).toEqual(['2', '']);
  expect(existsSync(join(dir, 'far'))).toBe(false);
});

// Git before 2.47 ignores the setting.
test('with reftable as the default, a copy has its history', async () => {
  process.env.GIT_CONFIG_GLOBAL = join(
    scratchDir({ config: '[init]\ndefaultRefFormat = reftable' }),
    'config',
  );
  onCleanUp(() => void (process.env.GIT_CONFIG_GLOBAL = '/dev/null'));
  const { copy } = await finishedJob(scratchRepository({ answer: '1' }).dir, { answer: '2' });
  const log = execFileSync('git', ['log', '--format=%s'], { cwd: copy, encoding: 'utf8' });
  expect(log).toBe('First commit\n');
});

test('nothing lands in the middle of a revert', async () => {
  const { dir, git, commit } = scratchRepository({ answer: '1' });
  commit({ other: '1' });
  const job = await finishedJob(dir, { answer: '2' });
  git('revert', '--no-commit', 'HEAD');
  expect(await merge(job)).toMatchObject({ reason: expect.stringContaining('under way') });
});

// Other systems refuse such names.
(process.platform === 'linux' ? test : test.skip)(
  'files whose names are not UTF-8 are captured, guarded, merged and undone',
  async () => {
    const latin1 = (dir: string, name: string) =>
      Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(name, 'latin1')]);
    const { dir, git, commit } = scratchRepository({ '.gitignore': '' });
    for (const name of ['edité', 'goné']) writeFileSync(latin1(dir, name), '1');
    commit();
    const job = await finishedJob(dir, (cwd) => {
      for (const name of ['edité', 'newé']) writeFileSync(latin1(cwd, name), '2');
      rmSync(latin1(cwd, 'goné'));
      writeFiles(cwd, { utf8é: '2' });
    });
    writeFileSync(latin1(dir, 'newé'), 'mine');
    expect(await merge(job)).toMatchObject({ outcome: 'edits-in-the-way' });
    rmSync(latin1(dir, 'newé'));
    await merge(job);
    expect(git('show', '--format=', '--no-renames', '--name-status').split('\n')).toEqual([
      'M\t"edit\\351"',
      'D\t"gon\\351"',
      'A\t"new\\351"',
      'A\t"utf8\\303\\251"',
    ]);
    await undoMerge(job.order);
    expect([git('status', '--short'), git('diff', 'HEAD~2')]).toEqual(['', '']);
  },
);

test("byproducts and the link to the owner's environment stay out when the job stops ignoring them", async () => {
  const { dir } = scratchRepository({ '.gitignore': '.venv\npackages\n*.log\n' });
  writeFiles(dir, { '.venv/pyvenv.cfg': '' });
  const { paths } = await finishedJob(
    dir,
    { '.gitignore': '.venv/\n', 'logs/README': '' },
    { setup: ['mkdir packages logs; touch packages/a logs/a.log'], spec: { files: ['.venv'] } },
  );
  expect(paths).toEqual(['.gitignore', 'logs/README']);
});
