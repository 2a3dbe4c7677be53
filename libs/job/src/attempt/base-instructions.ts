import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { InstructionsSource } from '@citadel/worker-runner';
import { changedEntries, isAbsent } from '../git/diff';
import { commitAt, type Repository } from '../git/repository';
import { removeWorkCopy, workCopyAt } from '../git/work-copy';
import type { JobSoFar } from '../record/stored-job';
import { commitsOf } from './result';

/**
 * Where a job's workers get the project's instructions: from the owner's folder, which also has
 * those that git ignores. Any file may be imported, so the base branch's own stands in for each that
 * differs in the owner's branch or in the result. What a job wrote thus instructs nobody until the
 * owner has merged it.
 */
export async function baseInstructions(
  state: JobSoFar,
  repository: Repository,
): Promise<InstructionsSource> {
  const { base, result } = commitsOf(state);
  const merged = base.stack?.onto ?? base.commit;
  const others = [await commitAt(repository, 'HEAD'), result].flatMap((commit) =>
    commit === undefined || commit === merged ? [] : commit,
  );
  const changes = await Promise.all(others.map((to) => changedEntries(repository.git, merged, to)));
  const differing = new Map(changes.flat().map(({ path, from }) => [path, from]));
  const inBase = [...differing].flatMap(([path, entry]) => (isAbsent(entry) ? [] : path));

  const { git, root } = workCopyAt(repository, join(await realpath(state.order.dir), 'base'));
  await removeWorkCopy(root);
  if (inBase.length > 0) {
    await mkdir(root);
    await git.run(['read-tree', merged]);
    await git.feed(['checkout-index', '-z', '--stdin'], inBase);
  }
  const standIns = [...differing.keys()].map(
    (path) => [join(repository.root, path), join(root, path)] as const,
  );
  return { dir: state.order.projectDir, standIns: Object.fromEntries(standIns) };
}
