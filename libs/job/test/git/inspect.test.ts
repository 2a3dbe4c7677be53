import { chmodSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanUp, scratchDir, scratchRepository, writeFiles } from '@citadel/test-kit';
import { currentBranch, inspectRepository, uncommittedDiff } from '../../src';
import './isolate';

const refusal = (code: string, mend: string) => ({
  kind: 'refused',
  code,
  reason: expect.stringContaining(mend),
});

test('a plain folder, and one that the repository around it ignores, are not in git', async () => {
  const { dir } = scratchRepository({ '.gitignore': 'notes\n', 'notes/a': '' });
  expect(await inspectRepository(scratchDir())).toEqual({ kind: 'not-git' });
  expect(await inspectRepository(join(dir, 'notes'))).toEqual({ kind: 'not-git' });
  expect(await uncommittedDiff(scratchDir())).toBeUndefined();
});

test('no commit, an uncommitted project folder and a detached head are refused with the mend', async () => {
  const { dir, git, commit } = scratchRepository();
  expect(await inspectRepository(dir)).toEqual(refusal('no-commit', 'git commit'));
  commit({ a: '1' });
  writeFiles(dir, { 'app/b': '2' });
  expect(await inspectRepository(join(dir, 'app'))).toEqual(
    refusal('no-commit', 'Nothing in app/'),
  );
  git('checkout', '--detach');
  expect(await inspectRepository(dir)).toEqual(refusal('detached-head', 'git switch'));
});

test('the base is the current branch, and only edits in the project folder count as left out', async () => {
  const { dir, git } = scratchRepository({ 'app/a': '1', b: '1' }, { branch: 'team/trunk' });
  const base = { branch: 'team/trunk', commit: git('rev-parse', 'HEAD') };
  writeFiles(dir, { b: '2', 'app/a': '1' });
  expect(await inspectRepository(join(dir, 'app'))).toEqual({
    kind: 'ready',
    base,
    uncommitted: false,
  });
  writeFiles(dir, { 'app/new': '2' });
  expect(await inspectRepository(join(dir, 'app'))).toEqual({
    kind: 'ready',
    base,
    uncommitted: true,
  });
});

test('excepted files are no edits, also in a new folder, and their neighbours are', async () => {
  const { dir } = scratchRepository({ 'app/a': '1' });
  const inspect = () =>
    inspectRepository(join(dir, 'app'), 'main', {
      except: ['a', 'config/x.json', 'config/skills'],
    });
  writeFiles(dir, { 'app/a': '2', 'app/config/x.json': '{}', 'app/config/skills/s.md': '' });
  expect(await inspect()).toMatchObject({ uncommitted: false });
  writeFiles(dir, { 'app/config/routes.rb': '' });
  expect(await inspect()).toMatchObject({ uncommitted: true });
});

test('a named branch is the base whatever is checked out, and a missing one is refused', async () => {
  const { dir, git, commit } = scratchRepository({ a: '1' });
  const base = { branch: 'main', commit: git('rev-parse', 'HEAD') };
  git('switch', '-c', 'other');
  commit({ a: '2' });
  writeFiles(dir, { a: '3' });
  expect(await inspectRepository(dir, 'main')).toEqual({ kind: 'ready', base, uncommitted: false });
  expect(await inspectRepository(dir, 'other')).toMatchObject({ uncommitted: true });
  expect(await inspectRepository(dir, 'gone')).toEqual(refusal('branch-gone', 'git branch'));
  expect(await inspectRepository(dir, 'other~1')).toEqual(
    refusal('branch-gone', 'no branch other~1'),
  );
  git('checkout', '--detach');
  expect(await inspectRepository(dir, 'main')).toMatchObject({ base });
});

test('there is no current branch outside git, in an ignored folder or on a detached head', async () => {
  const { dir, git } = scratchRepository({ '.gitignore': 'notes\n', 'notes/a': '' });
  expect(await currentBranch(dir)).toBe('main');
  expect(await currentBranch(scratchDir())).toBeUndefined();
  expect(await currentBranch(join(dir, 'notes'))).toBeUndefined();
  git('checkout', '--detach');
  expect(await currentBranch(dir)).toBeUndefined();
});

test('the uncommitted diff has new, edited and deleted files, and writes nothing to the repository', async () => {
  const { dir, git } = scratchRepository({ 'app/a': '1\n', 'app/gone': '1\n', other: '1\n' });
  writeFiles(dir, { 'app/a': '2\n', 'app/new ü': 'fresh\n', other: '2\n' });
  rmSync(join(dir, 'app/gone'));
  const state = () => [readFileSync(join(dir, '.git/index')), git('count-objects')];
  const before = state();
  const diff = await uncommittedDiff(join(dir, 'app'));
  expect(diff?.files.map(({ path, status }) => `${status} ${path}`)).toEqual([
    'modified a',
    'deleted gone',
    'added new ü',
  ]);
  expect(diff?.text).toContain('+fresh');
  expect(state()).toEqual(before);
});

test('before the first commit, every file is in the uncommitted diff', async () => {
  const { dir } = scratchRepository();
  writeFiles(dir, { a: 'first\n' });
  expect((await uncommittedDiff(dir))?.text).toContain('+first');
});

test('a symbolic link is told from a file', async () => {
  const { dir } = scratchRepository({ a: '' });
  writeFiles(dir, { a: 'x' });
  symlinkSync('/etc/hosts', join(dir, 'b'));
  const { files } = await uncommittedDiff(dir);
  expect(files.map(({ status, link }) => [status, link])).toEqual([
    ['modified', undefined],
    ['added', true],
  ]);
});

test('a very large diff is cut, and its list of files stays whole', async () => {
  const { dir } = scratchRepository({ a: '' });
  writeFiles(dir, { big: `${'x'.repeat(999)}\n`.repeat(11_000), z: new Uint8Array([0, 1]) });
  const diff = await uncommittedDiff(dir);
  expect([diff?.cut, diff?.text.length]).toEqual([true, 10_000_000]);
  expect(diff?.files).toMatchObject([
    { path: 'big', added: 11_000 },
    { path: 'z', binary: true },
  ]);
});

test('a program called git in the project is never run, even from PATH', async () => {
  const { dir } = scratchRepository({ 'bin/git': '#!/bin/sh\nexit 9\n' });
  chmodSync(join(dir, 'bin/git'), 0o755);
  const { PATH } = process.env;
  onCleanUp(() => (process.env.PATH = PATH));
  process.env.PATH = `bin:${dir}/bin:${PATH}`;
  expect(await inspectRepository(dir)).toMatchObject({ kind: 'ready' });
});
