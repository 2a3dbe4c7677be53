import { join, relative } from 'node:path';
import { isInside } from '@citadel/paths';
import type { WorkerSettings } from '@citadel/worker-runner';
import type { Repository } from '../git/repository';
import type { JobOrder } from './order';

/**
 * Moves a worker's settings from the project folder to `cwd`. What was protected stays so, and so
 * is its twin in the copy. The owner's repository and the rest of the job's folder are added.
 */
export function placeWorker(
  settings: WorkerSettings,
  { projectDir, dir, cacheDir }: JobOrder,
  cwd: string,
  repository?: Repository,
): WorkerSettings {
  const withTwins = (paths: string[] = []) => {
    const inside = paths.filter((path) => isInside(projectDir, path) && path !== projectDir);
    return [...new Set([...paths, ...inside.map((path) => join(cwd, relative(projectDir, path)))])];
  };
  const owners = repository ? [repository.root, repository.commonDir] : [];
  return {
    ...settings,
    cwd,
    confinement: {
      ...settings.confinement,
      denyRead: withTwins(settings.confinement?.denyRead),
      denyWrite: [...withTwins(settings.confinement?.denyWrite), dir, cacheDir, ...owners],
    },
  };
}
