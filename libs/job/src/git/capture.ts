import { createReadStream, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import {
  type Byproducts,
  filesAmong,
  holderOf,
  ignoredPaths,
  isPlaceholder,
  shorten,
} from './byproducts';
import { changedEntries, formatEntry } from './diff';
import type { ListedEntry } from './file-list';
import { isToolOutput } from './generated';
import { encodeNames } from './names';
import { fromProject } from './repository';
import { setEntries, stageAll, withIndex } from './staging';
import type { WorkCopy } from './work-copy';

/** What decides which of a work copy's files are the developer's work. */
export interface CaptureRules {
  /** The commit that was checked out. */
  start: string;
  /** The project's folder from the top of the copy. */
  prefix: string;
  byproducts: Byproducts;
  listed: ListedEntry[];
  /** Files that the developer was seen to write, from the top of the copy. */
  edited: string[];
}

export interface Capture {
  tree: string;
  /** Sources that the developer wrote and `tree` lacks, from the top of the copy. */
  leftOut: string[];
}

/** The tree of a work copy's files. Ignored files and byproducts are in it only if they are listed. */
export function captureTree(copy: WorkCopy, rules: CaptureRules): Promise<Capture> {
  const { start, byproducts, listed } = rules;
  const inProject = (path: string) => fromProject(rules, path);
  const isAskedFor = (path: string, holder: string) =>
    listed.some((entry) => entry.asksFor(inProject(path), inProject(holder)));
  const made = new Set([...byproducts.made, ...byproducts.ignored]);
  const isWork = (path: string) => {
    const holder = holderOf(made, path);
    return (!holder || isAskedFor(path, holder)) && !isPlaceholder(copy, path);
  };
  const isUnlistedOutput = (path: string) =>
    isToolOutput(copy, path) &&
    !listed.some((entry) => entry.names(inProject(path)) || entry.singlesOut(inProject(path)));

  return withIndex(copy.git, copy.index, async (git) => {
    // With an empty index, an ignored folder is listed whole even if it has tracked files.
    const [ignoredList] = await Promise.all([
      withIndex(git, undefined, ignoredPaths),
      stageAll(git, isWork),
    ]);
    const ignored = new Set(ignoredList);
    const holders = [...ignored, ...made];
    const unstaged = await filesAmong(git, holders, isUnlistedOutput);
    const asked = unstaged.filter((path) => {
      const isListed =
        isAskedFor(path, holderOf(ignored, path) ?? path) ||
        listed.some((entry) => entry.singlesOut(inProject(path)));
      return isListed && isWork(path) && !path.endsWith('/');
    });
    await git.feed(['update-index', '-z', '--add', '--replace', '--stdin'], asked);

    const became = new Set(byproducts.changed.map(({ path, object }) => object + path));
    let tree = await git.line(['write-tree']);
    const reverted = (became.size > 0 ? await changedEntries(git, start, tree) : [])
      .filter(({ path, to }) => became.has(to.object + path) && !isAskedFor(path, path))
      .map(({ path, from }) => formatEntry(path, from));
    if (reverted.length > 0) {
      await setEntries(git, reverted);
      tree = await git.line(['write-tree']);
    }

    const accountedFor = new Set([...asked, ...byproducts.sourceLike]);
    const unknown = unstaged.filter(
      (path) =>
        !holderOf(accountedFor, path) && !isToolOutput(copy, path) && !isPlaceholder(copy, path),
    );
    const sources: string[] = [];
    for (const path of shorten(unknown, holders)) {
      if (!(await isBinary(copy, path))) sources.push(path);
    }
    const edited = rules.edited.filter((path) => holderOf(ignored, path) ?? holderOf(made, path));
    const missed =
      edited.length > 0 ? await git.list(['ls-files', '-z', '--others', '--', ...edited]) : [];
    return { tree, leftOut: [...new Set([...sources, ...missed])].sort() };
  });
}

/** As git does, it takes a file for binary that has a NUL near its start. */
async function isBinary({ root }: WorkCopy, path: string): Promise<boolean> {
  const name = encodeNames(join(root, path));
  if (!lstatSync(name, { throwIfNoEntry: false })?.isFile()) return false;
  const start = await buffer(createReadStream(name, { end: 8000 })).catch(() => undefined);
  return start?.includes(0) ?? false;
}

/** Takes the work copy from the captured tree `from` back to `to`. Byproducts stay. */
export function restoreTree(copy: WorkCopy, from: string, to: string): Promise<void> {
  return withIndex(copy.git, undefined, async (git) => {
    await git.run(['read-tree', from]);
    await git.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
    await git.run(['read-tree', '--reset', '-u', from, to]);
  });
}
