import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { InstructionsSource } from '@citadel/worker-runner';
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
  const differences = async (commit: string | undefined, filter: string) =>
    commit === undefined || commit === merged
      ? []
      : repository.git.list([
          ...['diff-tree', '-r', '-z', '--name-only', '--no-renames', `--diff-filter=${filter}`],
          ...[merged, commit],
        ]);
  const others = [await commitAt(repository, 'HEAD'), result];
  const pathsWith = async (filter: string) => [
    ...new Set((await Promise.all(others.map((commit) => differences(commit, filter)))).flat()),
  ];
  const [added, inBase] = await Promise.all([pathsWith('A'), pathsWith('a')]);

  const { git, root } = workCopyAt(repository, join(await realpath(state.order.dir), 'base'));
  await removeWorkCopy(root);
  if (inBase.length > 0) {
    await mkdir(root);
    await git.run(['read-tree', merged]);
    await git.feed(['checkout-index', '-z', '--stdin'], inBase);
  }
  const standIns = [...added, ...inBase].map(
    (path) => [join(repository.root, path), join(root, path)] as const,
  );
  return { dir: state.order.projectDir, standIns: Object.fromEntries(standIns) };
}
