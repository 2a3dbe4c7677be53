import { holdsCommit, stackResults, type JobOrder } from '@citadel/job';
import { hasResult, readEvidence, type Base, type Spec } from '@citadel/spec-store';
import { clashText, type EarlierMerge } from '../cards/start-text';
import type { Project } from '../projects/project';
import { requeued } from './store';
import type { Task } from './task';

/** Where Citadel merged the specs that this one comes after. */
export async function earlierMerges(project: Project, spec: Spec): Promise<EarlierMerge[]> {
  const merges: EarlierMerge[] = [];
  for (const name of spec.after ?? []) {
    const specId = (await project.findSpec(name))?.id ?? name;
    const evidence = await readEvidence(project.stateDir, specId).catch(() => undefined);
    const { base, ending } = evidence ?? {};
    const commit = (ending?.how === 'merged' || ending?.how === 'merged-anyway') && ending.commit;
    if (!base || !commit) continue;
    merges.push({ specId, branch: base.branch, commit, isUpstream: 'upstream' in ending });
  }
  return merges;
}

/** Whether one of them went into `branch` on its remote, and the owner has yet to pull it. */
export async function hasUnpulledMerge(
  projectDir: string,
  branch: string,
  merges: EarlierMerge[],
): Promise<boolean> {
  for (const merge of merges.filter((one) => one.isUpstream && one.branch === branch)) {
    // There may be no such local branch.
    const isPulled = await holdsCommit(projectDir, `refs/heads/${branch}`, merge.commit).catch(
      () => false,
    );
    if (!isPulled) return true;
  }
  return false;
}

/** Those that went into another branch, and that the job's base lacks. */
export async function mergedElsewhere(
  { projectDir, base }: JobOrder,
  merges: EarlierMerge[],
): Promise<EarlierMerge[]> {
  const lacking: EarlierMerge[] = [];
  for (const merge of merges) {
    if (!base || (merge.branch === base.branch && !base.remote)) continue;
    if (!(await holdsCommit(projectDir, base.commit, merge.commit))) lacking.push(merge);
  }
  return lacking;
}

/**
 * The base with the unmerged results of the specs `on`. If one of these conflicts with another or
 * with the branch, its own developer resolves that first, and this job goes back to the queue.
 */
export async function stackFor(
  task: Task,
  { branch, remote }: Pick<Base, 'branch' | 'remote'>,
  on: string[],
): Promise<Base | undefined> {
  const { parts, project, store, job } = task;
  const place = { projectDir: project.dir, stateDir: project.stateDir, remote };
  const stacking = await stackResults(place, branch, on);
  if (stacking.outcome === 'stacked') return stacking.base;

  await parts.db.commit(() => {
    task.requeue();
    const clashing = store.get(project.dir, stacking.specId);
    // Another job above it may have found the same.
    if (!hasResult(clashing)) return;
    const alsoAfter = [...new Set([...(clashing.alsoAfter ?? []), ...stacking.with])];
    const obstacle = stacking.with.length === 0 ? 'conflict' : undefined;
    store.move({ ...requeued(clashing), alsoAfter, obstacle, move: 'ordered' });
    const text = clashText(job.specId, branch, stacking);
    parts.outbox.post(job.place, { text, silent: true, about: { project: project.dir } });
  }, task.closing);
  return undefined;
}
