import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git';
import { withIndex } from './staging';

/** A submodule whose pinned commit the owner has fetched. */
export interface Submodule {
  path: string;
  pinned: string;
  /** The folder of its objects. Only those are borrowed, so none of its settings runs. */
  store: string;
}

/** Git with the objects of submodules beside its own. */
export const withObjectsOf = (git: Git, submodules: Submodule[]): Git =>
  git.with({
    env: {
      GIT_ALTERNATE_OBJECT_DIRECTORIES: submodules
        .map(({ store }) => JSON.stringify(store))
        .join(':'),
    },
  });

/** The submodules of `commit` that the owner's checkout at `source` has, without those in them. */
export async function submodulesOf(git: Git, commit: string, source: string): Promise<Submodule[]> {
  const found = [];
  for (const entry of await git.list(['ls-tree', '-r', '-z', commit])) {
    const [, pinned, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
    if (!pinned || !path) continue;
    const locate = ['rev-parse', '--resolve-git-dir', join(source, path, '.git')];
    const gitDir = await git.line(locate, { allow: [128] });
    if (!gitDir) continue;
    const one = { path, pinned, store: join(gitDir, 'objects') };
    if (await withObjectsOf(git, [one]).succeeds(['cat-file', '-e', pinned])) found.push(one);
  }
  return found;
}

/** Fills the submodules of `commit`, which `git` has checked out, from the owner's checkout at `source`. */
export async function fillSubmodules(git: Git, commit: string, source: string): Promise<void> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return;
  for (const submodule of await submodulesOf(git, commit, source)) {
    const { path, pinned } = submodule;
    const cwd = join(git.cwd, path);
    // LFS would look for their files in the outer repository.
    const env = { GIT_WORK_TREE: cwd, GIT_LFS_SKIP_SMUDGE: '1' };
    const inner = withObjectsOf(git, [submodule]).with({ cwd, env });
    await withIndex(inner, undefined, (git) => git.run(['read-tree', '--reset', '-u', pinned]));
    await fillSubmodules(inner, pinned, join(source, path));
  }
}
