import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { inTurn } from '../in-turn';
import { changedEntries, type ChangedEntry, formatEntry } from './diff';
import { type Git, GitError } from './git';
import { filesUnlike, gitWhereCheckedOut, type BranchMove } from './in-the-way';
import { beginJournal, endJournal, journalFile, type JournalNotes } from './journal';
import { busy, gitPaths, LockedIndex } from './locks';
import { type CutStep, repair } from './repair';
import type { Repository } from './repository';
import { editsSinceIndex, setEntries } from './staging';

/**
 * Moves a branch, and its checkout if it has one: first the files, then the index, then the branch.
 * Ask `editsInTheWay` first. A failure is taken back at once, and a crash by `repairCheckout`.
 */
export function advanceBranch(repository: Repository, step: BranchMove): Promise<void> {
  return inTurn(journalFile(repository), async () => {
    await repair(repository);
    const checkout = await gitWhereCheckedOut(repository, step.branch);
    await refuseIfBusy(repository, checkout, step.branch);
    await advance(repository, checkout, step);
  });
}

/**
 * Tidies up after an `advanceBranch` that was cut: its locks go, and its files and their index
 * entries come to agree with the branch again. What the owner has edited since stays. `suspected`
 * stands in where no journal was kept, as by version 0.1.0. Says whether there was such a step.
 */
export function repairCheckout(repository: Repository, suspected?: CutStep): Promise<boolean> {
  return inTurn(journalFile(repository), () => repair(repository, suspected));
}

async function advance(
  repository: Repository,
  checkout: Git | undefined,
  step: BranchMove,
): Promise<void> {
  const note = beginJournal(repository, step);
  try {
    const index = checkout && (await LockedIndex.take(checkout));
    if (index) {
      await moveFiles(index.git, step, note);
      await index.install();
    }
    await moveRef(checkout ?? repository.git, step, note);
    await index?.release();
    endJournal(repository);
  } catch (error) {
    await repair(repository);
    throw error;
  }
}

type Note = (notes: JournalNotes) => void;

async function moveFiles(git: Git, { from, to }: BranchMove, note: Note): Promise<void> {
  const entries = await changedEntries(git, from, to);
  const pending = await filesUnlike(git, entries, 'to');
  // Git would refuse to overwrite a file that already is what it will become.
  const inPlace = entries.filter(({ path }) => !pending.has(path));
  await setEntries(
    git,
    inPlace.map((entry) => formatEntry(entry.path, entry.to)),
  );
  // It would also refuse one whose time has changed. Only then need the whole checkout be looked at.
  if (await mayBeStale(git, entries)) {
    await git.run(['update-index', '-q', '--ignore-submodules', '--refresh'], { allow: [1] });
  }
  note({ paths: [...pending] });
  await git.run(['read-tree', '-m', '-u', from, to], { onSpawn: (gitPid) => note({ gitPid }) });
}

/** Whether the index's times may be out of date for any of these files. */
async function mayBeStale(git: Git, entries: ChangedEntry[]): Promise<boolean> {
  const paths = entries.map(({ path }) => path);
  // Not every name can be an argument, nor any number of them.
  if (paths.length > 100 || paths.some((path) => /[^ -~]/.test(path))) return true;
  return (await editsSinceIndex(git, paths)).length > 0;
}

async function moveRef(git: Git, { branch, from, to }: BranchMove, note: Note): Promise<void> {
  note({ movingBranch: true });
  try {
    await git.run(['update-ref', '-m', 'citadel', `refs/heads/${branch}`, to, from], {
      onSpawn: (gitPid) => note({ gitPid }),
    });
  } catch (error) {
    // A git that ends by itself removes its locks, so any that is there is another program's.
    if (error instanceof GitError && error.code !== 'git-killed') note({ movingBranch: false });
    throw error;
  }
}

/** Throws while the owner's git is in the middle of something that involves `branch`. */
export async function refuseWhileBusy(repository: Repository, branch: string): Promise<void> {
  await refuseIfBusy(repository, await gitWhereCheckedOut(repository, branch), branch);
}

async function refuseIfBusy(repository: Repository, checkout: Git | undefined, branch: string) {
  const git = checkout ?? repository.git;
  const ref = `refs/heads/${branch}`;
  const rebases = ['rebase-merge/head-name', 'rebase-apply/head-name'];
  const [paths, unfinished] = await Promise.all([
    gitPaths(git, ...rebases, `${ref}.lock`, ...(checkout ? ['index.lock', 'HEAD.lock'] : [])),
    // With reftable, these are not all files.
    git.line(['cat-file', '--batch-check=found'], {
      input: 'MERGE_HEAD\nCHERRY_PICK_HEAD\nREVERT_HEAD\n',
    }),
  ]);
  const locks = paths.slice(rebases.length);
  const rebased = await Promise.all(
    paths.slice(0, rebases.length).map((file) => readFile(file, 'utf8').catch(() => '')),
  );
  if (rebased.includes(`${ref}\n`) || (checkout && unfinished.includes('found'))) {
    const message = `A merge or rebase of ${branch} is under way. Finish or abort it first.`;
    throw new GitError(message, { code: 'git-busy' });
  }
  const lock = locks.find((path) => existsSync(path));
  if (lock) throw busy(lock);
}
