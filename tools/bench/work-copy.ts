import { join } from 'node:path';
/* eslint-disable @nx/enforce-module-boundaries -- work copies are the bot's own, and are measured in process */
import { moveJobBranch } from '../../libs/job/src/git/job-branch';
import { openRepository } from '../../libs/job/src/git/repository';
import { checkOut } from '../../libs/job/src/git/work-copy';
import { scratchDir, scratchRepository } from '../test-kit';
import { medians, type Figure } from './figure';
import { sourceFiles } from './jobs';

export async function benchWorkCopy(): Promise<Figure[]> {
  const { dir, git } = scratchRepository(sourceFiles(10_000));
  git('gc', '--quiet');
  const commit = git('rev-parse', 'HEAD');
  const out = scratchDir();

  async function prepare(name: string) {
    const repository = await openRepository(dir);
    await moveJobBranch(repository, name, commit, commit);
    await checkOut(repository, join(out, name), { commit });
  }

  const [value, baseline] = await medians(7, [
    (round) => prepare(`copy-${round}`),
    (round) => git('worktree', 'add', join(out, `worktree-${round}`)),
  ]);
  const name = 'A work copy of 10,000 files, against git worktree add';
  return [{ name, value, unit: 'ms', baseline, target: 1.5 * baseline }];
}
