import { existsSync } from 'node:fs';
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git } from './git';
import type { Repository } from './repository';
import { fillSubmodules } from './submodules';

/**
 * A checkout outside the project. Its `.git` is only for the commands that run there: it
 * borrows the owner's objects and cannot change the owner's refs. Citadel never reads it, and
 * sees the files through the owner's settings and an index of its own, kept beside the folder.
 */
export interface WorkCopy {
  git: Git;
  root: string;
  /** The project's folder within it. */
  cwd: string;
  /** The files as they were checked out. */
  index: string;
}

export function workCopyAt(repository: Repository, root: string): WorkCopy {
  const index = `${root}.index`;
  const git = repository.git.with({
    cwd: root,
    env: { GIT_DIR: repository.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index },
    settings: [
      ['core.checkStat', 'default'],
      ['core.trustCtime', 'true'],
      ['core.sparseCheckout', 'false'],
      ['core.untrackedCache', 'false'],
      ['index.sparse', 'false'],
    ],
  });
  return { git, root, cwd: join(root, repository.prefix, '.').replace(/\/$/, ''), index };
}

/** Replaces whatever is at `root` with the files of `commit`, and gives it `head` as its HEAD. */
export async function checkOut(
  repository: Repository,
  root: string,
  commits: { commit: string; head?: string },
): Promise<WorkCopy> {
  await removeWorkCopy(root);
  await mkdir(root, { recursive: true });
  return updateWorkCopy(repository, workCopyAt(repository, root), commits);
}

/** Writes the files of `commit` that a copy lacks. It must hold only files of its index, and no `.git`. */
export async function updateWorkCopy(
  repository: Repository,
  copy: WorkCopy,
  { commit, head = commit }: { commit: string; head?: string },
): Promise<WorkCopy> {
  const { root } = copy;
  const history = borrowHistory(repository, root, head);
  const files = copy.git.run(['read-tree', '--reset', '-u', commit]);
  // After a failure the folder is removed, so neither may still be writing there.
  await Promise.allSettled([history, files]);
  await Promise.all([history, files]);
  await fillSubmodules(copy.git, commit, repository.root);
  await cp(copy.index, join(root, '.git/index'), { preserveTimestamps: true });
  await mkdir(copy.cwd, { recursive: true });
  return copy;
}

export async function removeWorkCopy(root: string): Promise<void> {
  for (const path of [root, `${root}.index`, `${root}.index.lock`]) {
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function borrowHistory(
  { git, commonDir, objectFormat }: Repository,
  root: string,
  head: string,
) {
  const init = ['init', '--template=', '--initial-branch=job', `--object-format=${objectFormat}`];
  // The owner's default may be reftable, which many tools in the copy could not read.
  await git.with({ cwd: root, env: { GIT_DEFAULT_REF_FORMAT: 'files' } }).run(init);
  const write = (name: string, line: string) => writeFile(join(root, '.git', name), `${line}\n`);
  await write('objects/info/alternates', join(commonDir, 'objects'));
  await write('refs/heads/job', head);
  const shallow = join(commonDir, 'shallow');
  if (existsSync(shallow)) await cp(shallow, join(root, '.git/shallow'));
}
