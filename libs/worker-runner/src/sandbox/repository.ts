import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { isInside } from '@citadel/paths';
import type { Env } from '../settings';
import { realPath } from './paths';

export interface Repository {
  /** The git folder, which a commit writes to. It may lie outside the worker's folder. */
  gitDir: string;
  /** Hooks and configuration: the paths through which the owner's git could be made to run a program. */
  protectedPaths: string[];
}

/** The repository that holds `cwd`. This git command runs no hook, filter or monitor. */
export async function findRepository(cwd: string, env: Env): Promise<Repository | undefined> {
  const args =
    '-c safe.bareRepository=explicit rev-parse --path-format=absolute --git-dir --git-common-dir --git-path hooks --show-toplevel';
  const answer = await promisify(execFile)('git', args.split(' '), { cwd, env }).catch(() => null);
  if (!answer) return undefined;
  const [own = '', common = '', hooks = '', top = ''] = answer.stdout.split('\n').map(realPath);
  if (skipsBrokenRepository(cwd, top)) return undefined;
  const isLinked = own !== common && isInside(common, own);
  const gitDir = isLinked ? common : own;
  const others = isLinked
    ? [join(own, 'commondir'), join(own, 'gitdir')]
    : [join(own, 'worktrees')];
  return {
    gitDir,
    protectedPaths: [
      ...[hooks, join(gitDir, 'hooks'), join(gitDir, 'config')],
      ...[join(gitDir, 'modules'), join(own, 'config.worktree'), ...others].filter((path) =>
        existsSync(path),
      ),
    ],
  };
}

/**
 * Where a command has broken the worker's repository, git finds the next one further up. That one
 * must not become writable.
 */
function skipsBrokenRepository(dir: string, top: string): boolean {
  if (isInside(dir, top)) return false;
  return existsSync(join(dir, '.git/config')) || skipsBrokenRepository(dirname(dir), top);
}
