import {
  type CheckEvidence,
  type Evidence,
  type OwnerCommit,
  readEvidence,
} from '@citadel/spec-store';
import { failedSetup } from '../checks/compare';
import { type Plans, plansFor } from '../checks/infer/plans';
import { JobChecks } from '../checks/job-checks';
import { despiteExitCode } from '../checks/worsening';
import { stopOrFailure } from '../error';
import { openRepository, type Repository } from '../git/repository';
import { inTurn } from '../in-turn';
import { type CheckHost, type WithDefaults, withDefaults } from '../order/host';
import { branchOf, type JobOrder } from '../order/order';
import { commitMessage, withOwnerCommits } from '../record/describe';
import { EvidenceRecord } from '../record/evidence-record';
import { newProgress, type Progress, readProgress } from '../record/progress';
import { type Added, addCommit, type Obstacle, recover } from './add-commit';
import { deliverable, type MergeRequest, type Withheld } from './deliverable';
import { removeJob } from './remove';

/** What came of a merge. Only `merged` has changed the branch. */
export type MergeResult =
  | { outcome: 'merged' | 'already-merged'; evidence: Evidence }
  /** On the result combined with a base that has moved, or with commits of the owner's. */
  | { outcome: 'checks-failed'; checks: CheckEvidence[] }
  | { outcome: 'stopped' }
  | Withheld
  | Obstacle;

/**
 * Lands a job's result on its base branch as one commit, with what the owner has committed to the
 * job's branch, and removes its work copy. Never throws. After a crash, the same call completes it.
 */
export function mergeJob(
  order: JobOrder,
  request: MergeRequest,
  givenHost: CheckHost,
): Promise<MergeResult> {
  const host = withDefaults(givenHost, order);
  return inTurn(order.dir, () => merge(order, request, host)).catch((error: unknown) =>
    stopOrFailure(error, host),
  );
}

async function merge(
  order: JobOrder,
  request: MergeRequest,
  host: WithDefaults<CheckHost>,
): Promise<MergeResult> {
  const evidence = await readEvidence(order.stateDir, order.spec.id);
  if (!evidence?.commit || evidence.commit !== request.commit) return { outcome: 'stale' };
  const record = new EvidenceRecord(order.stateDir, evidence, host.redact);
  const repository = await openRepository(order.projectDir);

  async function done(outcome: 'merged' | 'already-merged'): Promise<MergeResult> {
    // The merge stands, whatever becomes of the job's folder.
    await removeJob(order).catch(host.onError);
    return { outcome, evidence: record.redacted };
  }

  if (await isMerged(order, repository, record)) return done('already-merged');
  const progress = (await readProgress(order)) ?? newProgress(order);
  const change = await deliverable(
    { order, record, conflicts: progress.conflicts },
    repository,
    request,
    host.redact,
  );
  if (change.outcome !== 'deliverable') return change;

  const { branch, from, to, uncheckedCommits } = change;
  const ownerCommits = withOwnerCommits(evidence, uncheckedCommits);
  const isChecked = (onto: string) => onto === evidence.base?.commit && to === request.commit;
  const checks = new JobChecks(order, host);

  function describe(onto: string) {
    const waived = request.anyway && (record.current.outcome !== 'passed' || !isChecked(onto));
    const trailers = waived ? ['Merged-anyway: checks waived'] : [];
    const message = commitMessage(order.spec, { ...record.current, ownerCommits }, ...trailers);
    return { how: waived ? 'merged-anyway' : 'merged', message: host.redact(message) } as const;
  }

  async function vet(commit: string, onto: string): Promise<MergeResult | undefined> {
    if (request.anyway || isChecked(onto)) return undefined;
    const plans = await plansFor(order, repository, { base: onto, result: commit });
    const { combination } = record.current;
    const earlier = combination?.onto === onto ? combination.checks : [];
    const results = await checkCombination(checks, plans, progress, { commit, onto, earlier });
    await record.save({ combination: { onto, checks: results } });
    return results.some(({ blocks }) => blocks)
      ? { outcome: 'checks-failed', checks: results }
      : undefined;
  }

  const wanted = { branch, from, to, describe, vet, begun: evidence.landing };
  const result = await addCommit(repository, record, wanted, host.signal);
  if (result.outcome !== 'added') return result;
  await recordMerge(record, result, ownerCommits);
  return done(result.commit ? 'merged' : 'already-merged');
}

async function checkCombination(
  checks: JobChecks,
  plans: Plans,
  progress: Pick<Progress, 'before'>,
  { commit, onto, earlier }: { commit: string; onto: string; earlier: CheckEvidence[] },
): Promise<CheckEvidence[]> {
  const report = await checks.onResult(commit, plans.onResult);
  if (report.outcome === 'setup-failed') return [failedSetup(report.failed)];
  // Whether a failure is an old one is for the branch to say as it is now.
  const after = report.runs;
  const known = plans.asOnResult(progress.before);
  const allPass = after.every((ran) => {
    const before = known.find(({ command }) => command === ran.command);
    return despiteExitCode(before, ran).run.result === 'passed';
  });
  // What is known of the job's own base cannot be confirmed on this one.
  const before = allPass
    ? progress.before.map((ran) => ({ ...ran, trust: undefined }))
    : (await checks.onBase(onto, plans.onBase)).runs;
  return (await checks.compare(onto, plans, { before, after, earlier })).checks;
}

/** Whether the result is merged. If a crash kept that from the evidence, it is recorded now. */
export async function isMerged(
  order: JobOrder,
  repository: Repository,
  record: EvidenceRecord,
): Promise<boolean> {
  const { base, ending } = record.current;
  const added = !ending && (await recover(repository, record));
  if (added && base) {
    const additions = await branchOf(order, repository).additions(base);
    await recordMerge(record, added, withOwnerCommits(record.current, additions?.commits ?? []));
  }
  const how = record.current.ending?.how;
  return how === 'merged' || how === 'merged-anyway';
}

function recordMerge(record: EvidenceRecord, { how, commit }: Added, ownerCommits: OwnerCommit[]) {
  const at = new Date().toISOString();
  const changes = ownerCommits.length > 0 ? { ownerCommits } : {};
  return record.end({ how: how === 'merged' ? how : 'merged-anyway', commit, at }, changes);
}
