import { holdsCommit, type JobOrder } from '@citadel/job';
import { readEvidence, type Spec } from '@citadel/spec-store';
import type { EarlierMerge } from '../cards/start-text';
import type { Project } from '../projects/project';

/** Where Citadel merged the specs that this one comes after. */
export async function earlierMerges(project: Project, spec: Spec): Promise<EarlierMerge[]> {
  const merges: EarlierMerge[] = [];
  for (const name of spec.after ?? []) {
    const specId = (await project.findSpec(name))?.id ?? name;
    const evidence = await readEvidence(project.stateDir, specId).catch(() => undefined);
    const { base, ending } = evidence ?? {};
    const commit = (ending?.how === 'merged' || ending?.how === 'merged-anyway') && ending.commit;
    if (base && commit) merges.push({ specId, branch: base.branch, commit });
  }
  return merges;
}

/** Those that went into another branch, and that the job's base lacks. */
export async function mergedElsewhere(
  { projectDir, base }: JobOrder,
  merges: EarlierMerge[],
): Promise<EarlierMerge[]> {
  const lacking: EarlierMerge[] = [];
  for (const merge of merges) {
    if (!base || merge.branch === base.branch) continue;
    if (!(await holdsCommit(projectDir, base.commit, merge.commit))) lacking.push(merge);
  }
  return lacking;
}
