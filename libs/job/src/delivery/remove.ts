import { rm } from 'node:fs/promises';
import { isInRepository } from '../git/inspect';
import { openRepository, type Repository } from '../git/repository';
import { throwAway } from '../git/trash';
import { branchOf, type JobOrder } from '../order/order';
import { progressFile } from '../record/progress';

/** Removes a job's folder, its hidden refs, and its branch unless the owner has used that. */
export async function removeJob(
  order: JobOrder,
  { keepBranch, repository }: { keepBranch?: boolean; repository?: Repository } = {},
): Promise<void> {
  const { base, projectDir, dir } = order;
  // First, so that a folder that is half removed is never taken for a job.
  await rm(progressFile(order), { force: true });
  if (base && (await isInRepository(projectDir))) {
    await branchOf(order, repository ?? (await openRepository(projectDir))).remove({ keepBranch });
  }
  await throwAway(dir, order.cacheDir);
}
