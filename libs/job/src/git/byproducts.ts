import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isPlaceholderFile } from '@citadel/paths';
import { changedEntries } from './diff';
import { isToolOutput } from './generated';
import type { Git } from './git';
import { editsSinceIndex, stageAll, untrackedPaths, withIndex } from './staging';
import type { WorkCopy } from './work-copy';

/** What setup and checks leave in a checkout. Paths lead from its top, and folders end in a slash. */
export interface Byproducts {
  /** New files and folders. */
  made: string[];
  /** The same, of those that git ignores for now. The job may yet change `.gitignore`. */
  ignored: string[];
  /** The files in both that could be taken for sources, or a folder that holds very many. */
  sourceLike: string[];
  /** Tracked files that they changed, each with what it became. */
  changed: { path: string; object: string }[];
}

export const NO_BYPRODUCTS: Byproducts = { made: [], ignored: [], sourceLike: [], changed: [] };

/** A folder with more files than this is named in place of them. */
const MANY_FILES = 200;

export function joinByproducts(...all: Byproducts[]): Byproducts {
  const union = (key: 'made' | 'ignored' | 'sourceLike') => [
    ...new Set(all.flatMap((one) => one[key])),
  ];
  return {
    made: union('made'),
    ignored: union('ignored'),
    sourceLike: union('sourceLike'),
    changed: all.flatMap(({ changed }) => changed),
  };
}

/** All that has happened to a work copy since `commit` was checked out in it. */
export function findByproducts(copy: WorkCopy, commit: string): Promise<Byproducts> {
  return withIndex(copy.git, copy.index, async (git) => {
    const [untracked, ignored, edits] = await Promise.all([
      untrackedPaths(git, '--directory', '--no-empty-directory'),
      ignoredPaths(git),
      editsSinceIndex(git),
    ]);
    const made = untracked.filter((path) => !isPlaceholder(copy, path));
    const files = await filesAmong(git, [...made, ...ignored], (path) => isToolOutput(copy, path));
    const sourceLike = shorten(
      files.filter((path) => !isToolOutput(copy, path)),
      [...made, ...ignored],
    );
    if (edits.length === 0) return { made, ignored, sourceLike, changed: [] };
    await stageAll(git, () => false);
    const entries = await changedEntries(git, commit, await git.line(['write-tree']));
    const changed = entries.map(({ path, to }) => ({ path, object: to.object }));
    return { made, ignored, sourceLike, changed };
  });
}

/** Ignored files and folders that are not in the index. */
export async function ignoredPaths(git: Git): Promise<string[]> {
  const paths = await untrackedPaths(git, '--directory', '--ignored');
  // Git also lists, just before them, a folder that merely holds nothing but ignored files.
  return paths.filter((path, at) => !(path.endsWith('/') && paths[at + 1]?.startsWith(path)));
}

/** The untracked files, ignored or not, that are among `paths` or lie in them. */
export async function filesAmong(git: Git, paths: string[], skip: (path: string) => boolean) {
  const wanted = new Set(paths.filter((path) => !skip(path)));
  if (wanted.size === 0) return [];
  // Git then never walks through `node_modules`.
  const excludes = paths
    .filter((path) => path.endsWith('/') && !wanted.has(path))
    .map((folder) => `--exclude=/${folder.replace(/[*?[\\]/g, '\\$&')}`);
  const files = await git.list(['ls-files', '-z', '--others', ...excludes]);
  return files.filter((path) => holderOf(wanted, path));
}

/** The one of `paths` that is `path`, or the outermost folder among them that holds it. */
export function holderOf(paths: Set<string>, path: string): string | undefined {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  return [...folders, path].find((candidate) => paths.has(candidate));
}

/** Puts one of `folders` in the place of its files, where it has very many. */
export function shorten(files: string[], folders: string[]): string[] {
  const all = new Set(folders);
  const groups = new Map<string, string[]>();
  for (const file of files) {
    const holder = holderOf(all, file) ?? file;
    const group = groups.get(holder) ?? [];
    groups.set(holder, group);
    group.push(file);
  }
  return [...groups].flatMap(([holder, group]) => (group.length > MANY_FILES ? holder : group));
}

export function isPlaceholder({ root }: WorkCopy, path: string): boolean {
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  return stats !== undefined && isPlaceholderFile(stats);
}
