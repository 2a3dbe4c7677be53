import { type Evidence, type OwnerCommit, readEvidenceDiff } from '@citadel/spec-store';
import { combine, withConflictMarkers } from '../git/commits';
import type { Repository } from '../git/repository';
import { findAddedSecrets, redactDiff } from '../git/secrets';
import { branchOf, type JobOrder } from '../order/order';
import { holdsSecret } from '../record/describe';
import type { EvidenceRecord } from '../record/evidence-record';

/** The owner's word to deliver a result. */
export interface MergeRequest {
  /** The result that the owner was shown. */
  commit: string;
  /** Waives the checks, also those on a branch that has moved, and lets a secret through. */
  anyway?: boolean;
  /** The link of an issue, which a forge closes once the merge's commit is pushed. */
  closes?: string;
}

/** A change that may leave the job, by whichever way it is delivered. */
export interface Deliverable {
  outcome: 'deliverable';
  /** The branch that it is for. */
  branch: string;
  /** The change is the difference between this commit and the commit or tree `to`. */
  from: string;
  to: string;
  /** What the owner has added to the job's branch since the result was checked. */
  uncheckedCommits: OwnerCommit[];
}

/** Why a result may not leave the job. */
export type Withheld =
  /** `stale`: that commit is no longer the job's result. `not-passed`: it takes `anyway`. */
  { outcome: 'stale' | 'not-passed' } | { outcome: 'conflict'; files: string[] };

/** The gate before any delivery: the result is the one shown, has passed, and leaks nothing. */
export async function deliverable(
  job: { order: JobOrder; record: EvidenceRecord; conflicts: string[] },
  repository: Repository,
  { commit, anyway }: MergeRequest,
  redact: (text: string) => string,
): Promise<Deliverable | Withheld> {
  const { order, record } = job;
  const { base, ending, outcome } = record.current;
  if (record.current.commit !== commit || !base || ending || outcome === 'running')
    return { outcome: 'stale' };
  if (!anyway && outcome !== 'passed') return { outcome: 'not-passed' };

  const [unresolved, additions, secrets] = await Promise.all([
    withConflictMarkers(repository, commit, job.conflicts),
    branchOf(order, repository).additions(base),
    // The host may know more secrets now than when the result was made.
    anyway ? undefined : findAddedSecrets(repository, { from: base.commit, to: commit }, redact),
  ]);
  if (secrets?.files.length) {
    const diff = (await readEvidenceDiff(order.stateDir, order.spec.id)) ?? '';
    await record.save(failedFor(record.current, secrets.files), redactDiff(diff, secrets, redact));
    return { outcome: 'not-passed' };
  }
  if (unresolved.length > 0) return { outcome: 'conflict', files: unresolved };
  const { branch } = base;
  if (!additions)
    return { outcome: 'deliverable', branch, from: base.commit, to: commit, uncheckedCommits: [] };

  const { tree, conflicts } = await combine(repository, { ...additions, onto: commit });
  if (conflicts.length > 0) return { outcome: 'conflict', files: conflicts };
  return {
    outcome: 'deliverable',
    branch,
    from: additions.base,
    to: tree,
    uncheckedCommits: additions.commits,
  };
}

function failedFor({ changes }: Evidence, secrets: string[]): Partial<Evidence> {
  return {
    outcome: 'checks-failed',
    reason: holdsSecret(secrets),
    changes: changes && { ...changes, secrets },
  };
}
