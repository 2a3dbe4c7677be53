import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { changedEntries, formatEntry } from './diff';
import { setEntries, stageAll, untrackedPaths, withIndex } from './snapshot';
import type { WorkCopy } from './work-copy';

/** What setup and checks leave in a work copy. */
export interface Litter {
  /** New files, and new folders, which end in a slash. */
  made: string[];
  /** The same, of those that git ignores for now. The job may yet change `.gitignore`. */
  ignored: string[];
  /** Tracked files that they changed, each with what it became. */
  changed: { path: string; object: string }[];
}

export const NO_LITTER: Litter = { made: [], ignored: [], changed: [] };

const holds = (piece: string, path: string) =>
  piece.endsWith('/') ? path.startsWith(piece) : path === piece;

/** All that has happened to a work copy since `commit` was checked out in it. */
export function findLitter(copy: WorkCopy, commit: string): Promise<Litter> {
  return withIndex(copy.git, copy.index, async (git) => {
    const made = await untrackedPaths(git, '--directory', '--no-empty-directory');
    const ignored = await untrackedPaths(git, '--directory', '--ignored');
    await stageAll(git, () => false);
    const entries = await changedEntries(git, commit, await git.line(['write-tree']));
    return {
      made: made.filter((path) => !isPlaceholder(join(copy.root, path))),
      // Git also lists, just before them, a folder that merely holds nothing but ignored files.
      ignored: ignored.filter((path, at) => !holds(path, ignored[at + 1] ?? '')),
      changed: entries.map(({ path, to }) => ({ path, object: to.object })),
    };
  });
}

/**
 * The tree of a work copy's files, without litter and the sandbox's placeholders. `commit` is the
 * one that was checked out. `wanted` can rescue a path from the piece of litter that holds it.
 */
export function captureTree(
  copy: WorkCopy,
  commit: string,
  litter: Litter,
  wanted: (path: string, piece: string) => boolean,
): Promise<string> {
  const pieces = [...litter.made, ...litter.ignored];
  const wasMade = (path: string) =>
    pieces.some((piece) => holds(piece, path) && !wanted(path, piece));
  const became = new Set(litter.changed.map(({ path, object }) => object + path));
  return withIndex(copy.git, copy.index, async (git) => {
    await stageAll(git, (path) => !wasMade(path) && !isPlaceholder(join(copy.root, path)));
    const entries = await changedEntries(git, commit, await git.line(['write-tree']));
    const reverted = entries
      .filter(({ path, to }) => became.has(to.object + path) && !wanted(path, path))
      .map(({ path, from }) => formatEntry(path, from));
    await setEntries(git, reverted);
    return git.line(['write-tree']);
  });
}

/** Takes the work copy from the captured tree `from` back to `to`. Litter stays. */
export function restoreTree(copy: WorkCopy, from: string, to: string): Promise<void> {
  return withIndex(copy.git, undefined, async (git) => {
    await git.run(['read-tree', from]);
    await git.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
    await git.run(['read-tree', '--reset', '-u', from, to]);
  });
}

/** To protect a path that does not exist, the sandbox puts an empty, read-only file there. */
function isPlaceholder(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0;
}
