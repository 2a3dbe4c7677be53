import { join, relative } from 'node:path';
import { isInside } from '@citadel/paths';
import type { Confinement, WorkerSettings } from '@citadel/worker-runner';
import type { Repository } from '../git/repository';
import type { JobOrder, JobWorker } from './order';

/** A worker's own confinement, and the job's records. A folder that it works in stays writable. */
export function confinementOf({ dir, cacheDir }: JobOrder, { settings }: JobWorker): Confinement {
  const { confinement } = settings;
  return { ...confinement, denyWrite: [...(confinement?.denyWrite ?? []), dir, cacheDir] };
}

/** A project's folder, and the folder in which work on it happens: a copy, or the very same. */
export interface Folders {
  projectDir: string;
  cwd: string;
  /** The owner's, when `cwd` is a copy. */
  repository?: Repository;
}

/**
 * Moves a confinement from the project's folder to `cwd`. What was protected stays so, and so is
 * the same path in the copy. The owner's repository is added.
 */
export function moveConfinement(
  confinement: Confinement,
  { projectDir, cwd, repository }: Folders,
): Confinement {
  const inBoth = (paths: string[] = []) => {
    const inside = paths.filter((path) => isInside(projectDir, path) && path !== projectDir);
    return [...new Set([...paths, ...inside.map((path) => join(cwd, relative(projectDir, path)))])];
  };
  const owners = repository ? [repository.root, repository.commonDir] : [];
  return {
    ...confinement,
    denyRead: inBoth(confinement.denyRead),
    denyWrite: [...inBoth(confinement.denyWrite), ...owners],
    ...(repository && { workCopy: true }),
  };
}

/** The settings with which one of the order's workers works in `cwd`. */
export function settingsIn(
  order: JobOrder,
  worker: JobWorker,
  { cwd, repository }: Omit<Folders, 'projectDir'>,
): WorkerSettings {
  const folders = { projectDir: order.projectDir, cwd, repository };
  return {
    ...worker.settings,
    cwd,
    confinement: moveConfinement(confinementOf(order, worker), folders),
  };
}
