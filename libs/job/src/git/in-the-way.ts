import { lstat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { changedEntries, type ChangedEntry, formatEntry, isAbsent, isSubmodule } from './diff';
import type { Git } from './git';
import { encodeNames } from './names';
import { checkoutOf, type Repository } from './repository';
import { setEntries, withIndex } from './staging';

/** A step of `branch` from the commit `from` to `to`. */
export interface BranchMove {
  branch: string;
  from: string;
  to: string;
}

/** The owner's uncommitted work, ignored files included, that the step would overwrite. */
export async function editsInTheWay(repository: Repository, step: BranchMove): Promise<string[]> {
  const git = await gitWhereCheckedOut(repository, step.branch);
  if (!git) return [];
  const entries = await changedEntries(git, step.from, step.to);
  const [stagedFrom, editedFrom] = await Promise.all([
    pathsUnlikeIndex(git, step.from),
    filesUnlike(git, entries, 'from'),
  ]);
  for (const path of await leftOutBySparseCheckout(git, editedFrom)) editedFrom.delete(path);
  if (stagedFrom.size + editedFrom.size === 0)
    return [...new Set(await obstructions(git, entries))];

  // A file that already is what it will become loses nothing.
  const [stagedTo, editedTo] = await Promise.all([
    pathsUnlikeIndex(git, step.to),
    filesUnlike(git, entries, 'to'),
  ]);
  const edited = entries
    .map(({ path }) => path)
    .filter(
      (path) =>
        (stagedFrom.has(path) && stagedTo.has(path)) ||
        (editedFrom.has(path) && editedTo.has(path)),
    );
  return [...new Set([...edited, ...(await obstructions(git, entries))])];
}

/** The paths for which the index holds something else than `commit`. */
export async function pathsUnlikeIndex(git: Git, commit: string): Promise<Set<string>> {
  return new Set(await git.list(['diff-index', '-z', '--cached', '--name-only', commit]));
}

/** Those of `paths` that are missing by git's own doing, and not because the owner deleted them. */
export async function leftOutBySparseCheckout(git: Git, paths: Set<string>): Promise<string[]> {
  const tagged = new Set(paths.size > 0 ? await git.list(['ls-files', '-z', '-t']) : []);
  const found: string[] = [];
  for (const path of paths) {
    if (tagged.has(`S ${path}`) && !(await kindOf(git, path))) found.push(path);
  }
  return found;
}

/** A folder of untracked files where a file must go, or an untracked file where a folder must. */
export async function obstructions(git: Git, entries: ChangedEntry[]): Promise<string[]> {
  const changing = new Set(entries.map(({ path }) => path));
  const added = entries.filter(({ from, to }) => isAbsent(from) && !isSubmodule(to));
  const found: string[] = [];
  for (const { path } of added) {
    if ((await kindOf(git, path)) === 'folder') {
      if ((await git.list(['ls-files', '-z', '--others', '--', path])).length > 0) found.push(path);
    }
    for (let dir = dirname(path); dir !== '.'; dir = dirname(dir)) {
      if (!changing.has(dir) && (await kindOf(git, dir)) === 'file') found.push(dir);
    }
  }
  return found;
}

/** What is on disk at `path`. A symbolic link counts as a file. */
export async function kindOf(git: Git, path: string): Promise<'file' | 'folder' | undefined> {
  // Behind a symbolic link lies another path, which is no concern here.
  if (dirname(path) !== '.' && (await kindOf(git, dirname(path))) !== 'folder') return undefined;
  const stats = await lstat(encodeNames(join(git.cwd, path))).catch(() => undefined);
  return stats && (stats.isDirectory() ? 'folder' : 'file');
}

/** The paths whose files on disk differ from one side of the change. */
export function filesUnlike(checkout: Git, entries: ChangedEntry[], side: 'from' | 'to') {
  return withIndex(checkout, undefined, async (git) => {
    const present = entries.filter((entry) => !isAbsent(entry[side]));
    await setEntries(
      git,
      present.map((entry) => formatEntry(entry.path, entry[side])),
    );
    const unlike = new Set(
      await git.list(['diff', '-z', '--name-only', '--ignore-submodules=all']),
    );
    for (const { path } of entries.filter((entry) => isAbsent(entry[side]))) {
      if ((await kindOf(git, path)) === 'file') unlike.add(path);
    }
    return unlike;
  });
}

/** Git in the checkout of `branch`, if it has one. */
export async function gitWhereCheckedOut(repository: Repository, branch: string) {
  const cwd = await checkoutOf(repository, branch);
  return cwd === undefined ? undefined : repository.git.with({ cwd });
}
