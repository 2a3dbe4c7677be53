import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { changedEntries, formatEntry } from './diff';
import { type Git, GitError } from './git';
import { filesUnlike, gitWhereCheckedOut, type Step } from './in-the-way';
import type { Repository } from './repository';
import { setEntries, withIndex } from './snapshot';

/**
 * Moves the branch, and its checkout if it has one. Ask `editsInTheWay` first. The files go first
 * and the branch last, so whatever step is cut, the same call completes it.
 */
export async function land(repository: Repository, step: Step): Promise<void> {
  const { branch, from, to } = step;
  const git = await gitWhereCheckedOut(repository, branch);
  await refuseWhileBusy(git ?? repository.git, branch, git !== undefined);
  if (git) await moveFiles(git, from, to);
  try {
    await repository.git.run(['update-ref', '-m', 'citadel', `refs/heads/${branch}`, to, from]);
  } catch (error) {
    if (git) await moveFiles(git, to, from);
    throw error;
  }
}

async function moveFiles(git: Git, from: string, to: string): Promise<void> {
  const entries = await changedEntries(git, from, to);
  const pending = await filesUnlike(git, entries, 'to');
  const there = entries.filter(({ path }) => !pending.has(path));
  // Only a trial on a copy of the index shows that git will not refuse half way.
  const move = async (git: Git, ...flags: string[]) => {
    await setEntries(
      git,
      there.map((entry) => formatEntry(entry.path, entry.to)),
    );
    await git.run(['update-index', '-q', '--ignore-submodules', '--refresh'], { allow: [1] });
    await git.run(['read-tree', '-m', '-u', ...flags, from, to]);
  };
  await withIndex(git, await gitPath(git, 'index'), (trial) => move(trial, '--dry-run'));
  await move(git);
}

async function refuseWhileBusy(git: Git, branch: string, checkedOut: boolean): Promise<void> {
  const gitDir = await git.line(['rev-parse', '--absolute-git-dir']);
  const rebased = await Promise.all(
    ['rebase-merge', 'rebase-apply'].map((dir) =>
      readFile(join(gitDir, dir, 'head-name'), 'utf8').catch(() => ''),
    ),
  );
  // With reftable, these are not all files.
  const unfinished = await Promise.all(
    ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].map((name) =>
      git.succeeds(['rev-parse', '--verify', '--quiet', name]),
    ),
  );
  if (rebased.includes(`refs/heads/${branch}\n`) || (checkedOut && unfinished.includes(true))) {
    throw new GitError(`A merge or rebase of ${branch} is under way. Finish or abort it first.`);
  }
  const lock = join(gitDir, 'index.lock');
  if (checkedOut && existsSync(lock)) {
    throw new GitError(`Git is busy in ${git.cwd}. If no git command is running, delete ${lock}.`);
  }
}

function gitPath(git: Git, name: string): Promise<string> {
  return git.line(['rev-parse', '--path-format=absolute', '--git-path', name]);
}
