import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Env } from '../settings';
import { isWithin, realPath } from './paths';

export interface Repository {
  /** The git folder, which a commit writes to. It may lie outside the worker's folder. */
  gitDir: string;
  /** What makes the owner's git run a program, or read its configuration elsewhere. */
  controls: string[];
}

/** The repository that holds `cwd`. This git command runs no hook, filter or monitor. */
export async function findRepository(cwd: string, env: Env): Promise<Repository | undefined> {
  const args =
    '-c safe.bareRepository=explicit rev-parse --path-format=absolute --git-dir --git-common-dir --git-path hooks --show-toplevel';
  const answer = await promisify(execFile)('git', args.split(' '), { cwd, env }).catch(() => null);
  if (!answer) return undefined;
  const [own = '', common = '', hooks = '', top = ''] = answer.stdout.split('\n').map(realPath);
  if (passesOver(cwd, top)) return undefined;
  const isLinked = own !== common && isWithin(own, common);
  const gitDir = isLinked ? common : own;
  const others = isLinked
    ? [join(own, 'commondir'), join(own, 'gitdir')]
    : [join(own, 'worktrees')];
  return {
    gitDir,
    controls: [
      ...[hooks, join(gitDir, 'hooks'), join(gitDir, 'config')],
      ...[join(gitDir, 'modules'), join(own, 'config.worktree'), ...others].filter((path) =>
        existsSync(path),
      ),
    ],
  };
}

/** Git looks past a repository that a command has broken, to one around it that is not the worker's. */
function passesOver(dir: string, top: string): boolean {
  if (isWithin(top, dir)) return false;
  return existsSync(join(dir, '.git/config')) || passesOver(dirname(dir), top);
}
