import { existsSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { isInside } from '@citadel/paths';
import type { Git } from './git';
import type { Repository } from './repository';

/** Lends git a throwaway index, copied from `source` if that exists. A crash leaves no lock. */
export async function withIndex<T>(
  git: Git,
  source: string | undefined,
  use: (git: Git, scratch: string) => Promise<T>,
): Promise<T> {
  const scratch = await mkdtemp(join(tmpdir(), 'citadel-index-'));
  try {
    const index = join(scratch, 'index');
    // Git goes by the index's own time to catch edits made in the second that it was written.
    if (source && existsSync(source)) await cp(source, index, { preserveTimestamps: true });
    return await use(git.with({ env: { GIT_INDEX_FILE: index } }), scratch);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Files that are neither in the index nor ignored. A nested repository ends in a slash. */
export function untrackedPaths(git: Git, ...more: string[]): Promise<string[]> {
  return git.list(['ls-files', '-z', '--others', '--exclude-standard', ...more]);
}

/**
 * Does what `git add -A` does, which itself would run git inside nested repositories, under
 * settings that a worker wrote. Their files are added as plain files.
 */
export async function stageAll(git: Git, keepNew: (path: string) => boolean = () => true) {
  const opened = new Set<string>();
  let added: string[];
  for (;;) {
    added = (await untrackedPaths(git)).filter(keepNew);
    const nested = added.filter((path) => path.endsWith('/') && !opened.has(path));
    if (nested.length === 0) break;
    // Git looks inside any folder that has an entry. This one is dropped below, as deleted.
    const blob = await git.line(['hash-object', '--stdin']);
    await setEntries(
      git,
      nested.map((dir) => `100644 ${blob}\t${dir}.citadel-no-such-file`),
    );
    for (const dir of nested) opened.add(dir);
  }
  const edits = await editsSinceIndex(git);
  const paths = (deleted: boolean) =>
    edits.filter(({ isDeleted }) => isDeleted === deleted).map(({ path }) => path);
  await git.feed(['update-index', '-z', '--force-remove', '--stdin'], paths(true));
  await git.feed(
    ['update-index', '-z', '--add', '--remove', '--replace', '--stdin'],
    [...paths(false), ...added],
  );
}

/** The files of the index that may have changed on disk, going by their times. */
export async function editsSinceIndex(
  git: Git,
  among: string[] = [],
): Promise<{ path: string; isDeleted: boolean }[]> {
  const { text } = await git.run([
    'diff-files',
    '-z',
    '--name-status',
    '--ignore-submodules=all',
    '--',
    ...among,
  ]);
  return [...text.matchAll(/(\w+)\0([^\0]+)\0/g)].map(([, status, path = '']) => ({
    path,
    isDeleted: status === 'D',
  }));
}

/** Each entry is `<mode> <object>\t<path>`. Mode 0 removes the path. */
export function setEntries(git: Git, entries: string[]): Promise<void> {
  return git.feed(['update-index', '-z', '--index-info'], entries);
}

/** Whether the project's folder differs from `commit`, outside the paths in `except`. */
export function hasUncommitted(
  { git, gitDir, prefix }: Repository,
  commit: string,
  except: string[],
): Promise<boolean> {
  const excepted = except.map((path) => posix.join(prefix, path));
  const counts = (path: string) => !excepted.some((one) => isInside(one, path));
  const scope = ['--', prefix || '.'];
  return withIndex(git, join(gitDir, 'index'), async (git) => {
    const diff = ['diff', '-z', '--name-only', '--ignore-submodules=all', commit, ...scope];
    if ((await git.list(diff)).some(counts)) return true;
    // A new folder is named as a whole, and is opened only if all of it might be excepted.
    const added = await untrackedPaths(git, '--directory', '--no-empty-directory', ...scope);
    for (const path of added.filter(counts)) {
      if (!excepted.some((one) => isInside(path, one))) return true;
      if ((await untrackedPaths(git, '--', path)).some(counts)) return true;
    }
    return false;
  });
}
