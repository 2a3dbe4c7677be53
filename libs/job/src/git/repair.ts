import { lstat, readFile, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { changedEntries, type ChangedEntry, type Entry, formatEntry, hasContent } from './diff';
import type { Git } from './git';
import {
  filesUnlike,
  gitWhereCheckedOut,
  kindOf,
  leftOutBySparseCheckout,
  obstructions,
  pathsUnlikeIndex,
  type BranchMove,
} from './in-the-way';
import { abandonedJournal, endJournal } from './journal';
import { gitPaths, LockedIndex, removeRefLocks, writtenSoonAfter } from './locks';
import { encodeNames } from './names';
import { commitAt, type Repository } from './repository';
import { setEntries } from './staging';

/** A step that may have been half made. */
export interface CutStep {
  step: BranchMove;
  /** When git began to write. */
  at: number;
  /** What it was to write. Left out, that is all that the step changes. */
  paths?: string[];
}

/** Disks lose the end of a file in blocks of this size, or of a multiple. */
const BLOCK = 512;

/**
 * Takes a cut step back, or completes it if its branch has moved, and says whether there was one.
 * Call it in the journal's turn.
 */
export async function repair(repository: Repository, suspected?: CutStep): Promise<boolean> {
  const journal = await abandonedJournal(repository);
  // A journal without `paths` ends before any file was touched.
  const cut = journal ? { paths: [], ...journal } : suspected;
  if (!cut) return false;
  const { step, at, paths } = cut;
  const checkout = step && (await gitWhereCheckedOut(repository, step.branch));
  const tip = step && (await commitAt(repository, `refs/heads/${step.branch}`));
  const git = checkout ?? repository.git;
  try {
    if (tip && journal?.movingBranch) {
      const locks = [`refs/heads/${step.branch}.lock`, 'reftable/tables.list.lock'];
      if (checkout) locks.push('HEAD.lock');
      await removeRefLocks(await gitPaths(git, ...locks), at, [step.to]);
    }
    if (tip && checkout && paths?.length !== 0 && (await commitAt(repository, step.to))) {
      const index = await LockedIndex.take(checkout);
      await restore(index.git, tip, { step, at, paths });
      await index.install();
    }
  } finally {
    await LockedIndex.clear(git);
  }
  endJournal(repository);
  return true;
}

async function restore(git: Git, tip: string, { step, at, paths }: CutStep): Promise<void> {
  const [entries, notAsBefore, notAsAfter] = await Promise.all([
    changedEntries(git, step.from, step.to),
    pathsThatDiffer(git, step.from, tip),
    pathsThatDiffer(git, step.to, tip),
  ]);
  // The branch holds the one side or the other, but for paths that the owner has committed since.
  const backward = entries.filter(({ path }) => !notAsBefore.has(path));
  const forward = entries.filter(({ path }) => !notAsAfter.has(path));

  const staged = await pathsUnlikeIndex(git, step.to);
  await setEntries(
    git,
    backward
      .filter(({ path }) => !staged.has(path))
      .map(({ path, from }) => formatEntry(path, from)),
  );

  const [unlikeBefore, unlikeAfter] = await Promise.all([
    filesUnlike(git, entries, 'from'),
    filesUnlike(git, entries, 'to'),
  ]);
  const wrong = [
    ...backward
      .filter(({ path }) => unlikeBefore.has(path))
      .map((entry) => ({ entry, right: entry.from })),
    ...forward
      .filter(({ path }) => unlikeAfter.has(path))
      .map((entry) => ({ entry, right: entry.to })),
  ];
  const written = paths && new Set(paths);
  const sparse = new Set(
    await leftOutBySparseCheckout(git, new Set(wrong.map(({ entry }) => entry.path))),
  );
  const ours = new Map<string, Entry>();
  for (const { entry, right } of wrong) {
    const { path } = entry;
    if (sparse.has(path) || written?.has(path) === false) continue;
    if (!unlikeAfter.has(path) || (await isHalfWritten(git, entry, at))) ours.set(path, right);
  }
  await rewrite(git, ours);
}

async function pathsThatDiffer(git: Git, from: string, to: string): Promise<Set<string>> {
  return new Set((await changedEntries(git, from, to)).map(({ path }) => path));
}

/** Git removes a file and then writes it anew, so a cut leaves it missing, or with only its start. */
async function isHalfWritten(git: Git, { path, to }: ChangedEntry, at: number): Promise<boolean> {
  if ((await kindOf(git, path)) !== 'file') return true;
  const file = encodeNames(join(git.cwd, path));
  if (!hasContent(to) || !(await lstat(file)).isFile()) return false;
  const content = await readFile(file);
  // Some file systems keep the length, and fill in zeros.
  const start = content.subarray(0, content.findLastIndex((byte) => byte !== 0) + 1);
  const whole = await git.runForBytes(['cat-file', '--filters', `--path=${path}`, to.object]);
  const isStart =
    start.length < whole.bytes.length && start.equals(whole.bytes.subarray(0, start.length));
  // An owner who deletes the last lines also leaves the start, but later, and not by the block.
  return isStart && (content.length % BLOCK === 0 || (await writtenSoonAfter(file, at)));
}

/** Gives each path what the index holds for it, which is the given entry. */
async function rewrite(git: Git, files: Map<string, Entry>): Promise<void> {
  for (const path of files.keys()) await removeFile(git, path);
  const absent = { mode: '0', object: '' };
  const writable: string[] = [];
  for (const [path, to] of files) {
    const isFree =
      hasContent(to) && (await obstructions(git, [{ path, from: absent, to }])).length === 0;
    if (isFree) writable.push(path);
  }
  await git.feed(['checkout-index', '--force', '--index', '-z', '--stdin'], writable);
}

/** Removes the folders that it leaves empty, too. */
async function removeFile(git: Git, path: string): Promise<void> {
  if ((await kindOf(git, path)) !== 'file') return;
  await rm(encodeNames(join(git.cwd, path)));
  for (let dir = dirname(path); dir !== '.'; dir = dirname(dir)) {
    await rmdir(encodeNames(join(git.cwd, dir))).catch(() => undefined);
  }
}
