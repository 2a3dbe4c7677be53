import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git';
import { withIndex } from './staging';

/**
 * Fills the submodules of `commit`, which `git` has checked out, with the files that the owner's
 * checkout at `source` has fetched. Only their objects are borrowed, so none of their settings runs.
 */
export async function fillSubmodules(git: Git, commit: string, source: string): Promise<void> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return;
  for (const entry of await git.list(['ls-tree', '-r', '-z', commit])) {
    const [, pinned, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
    if (!pinned || !path) continue;
    const locate = ['rev-parse', '--resolve-git-dir', join(source, path, '.git')];
    const gitDir = await git.line(locate, { allow: [128] });
    if (!gitDir) continue;
    const cwd = join(git.cwd, path);
    const inner = git.with({
      cwd,
      env: {
        GIT_WORK_TREE: cwd,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
        // LFS would look for them in the outer repository.
        GIT_LFS_SKIP_SMUDGE: '1',
      },
    });
    if (!(await inner.succeeds(['cat-file', '-e', pinned]))) continue;
    await withIndex(inner, undefined, (git) => git.run(['read-tree', '--reset', '-u', pinned]));
    await fillSubmodules(inner, pinned, join(source, path));
  }
}
