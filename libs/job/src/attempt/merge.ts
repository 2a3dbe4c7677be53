import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import { type Evidence, readEvidence } from '@citadel/spec-store';
import { withConflictMarkers } from '../git/commits';
import { isInRepository } from '../git/inspect';
import { jobBranch, moveJobBranch } from '../git/job-branch';
import { openRepository, type Repository } from '../git/repository';
import { checkBase, checkCommit } from './clean-copy';
import { inTurn } from './in-turn';
import { type Job, openJob, progressFile, redacted, save } from './job';
import { completedLanding, landChange, type Landed, recordEnding } from './landing';
import type { CheckHost, JobOrder, MergeResult } from './order';
import { commitMessage, originOf } from './result';

export interface MergeRequest {
  /** The result that the owner was shown. */
  commit: string;
  /** Waives the checks: those that failed, and those on a base that has moved. */
  anyway?: boolean;
}

/**
 * Lands a job's result on its base branch, and removes its work copy. Never throws. After a crash,
 * the same call completes the merge.
 */
export function mergeJob(
  order: JobOrder,
  request: MergeRequest,
  host: CheckHost,
): Promise<MergeResult> {
  return inTurn(order.dir, () => merge(order, request, host)).catch(
    (error: unknown): MergeResult =>
      host.signal.aborted
        ? { outcome: 'stopped' }
        : { outcome: 'failed', reason: messageOf(error) },
  );
}

async function merge(
  order: JobOrder,
  request: MergeRequest,
  host: CheckHost,
): Promise<MergeResult> {
  const evidence = await readEvidence(order.stateDir, order.spec.id);
  if (evidence?.commit !== request.commit) return { outcome: 'stale' };
  const repository = await openRepository(order.projectDir);
  if (await settleMerge(order, repository, evidence)) {
    await removeJob(order);
    return { outcome: 'already-merged', evidence };
  }
  if (evidence.ending || evidence.outcome === 'running') return { outcome: 'stale' };
  if (evidence.outcome !== 'passed' && !request.anyway) return { outcome: 'not-passed' };

  const job = { ...(await openJob(order, host)), evidence };
  const unresolved = await withConflictMarkers(repository, request.commit, job.progress.conflicts);
  if (unresolved.length > 0) return { outcome: 'conflict', files: unresolved };
  const result = await landResult(job, repository, request);
  if (result.outcome !== 'landed') return result;
  await recordMerge(order, evidence, result);
  await removeJob(order);
  return { outcome: result.commit ? 'merged' : 'already-merged', evidence };
}

function landResult(job: Job, repository: Repository, { commit: to, anyway }: MergeRequest) {
  const { order, evidence, host } = job;
  const { branch, commit: from } = evidence.base ?? originOf(job).base;
  return landChange<Extract<MergeResult, { outcome: 'checks-failed' }>>({
    ...{ repository, evidence, branch, from, to, stateDir: order.stateDir },
    describe: (onto) =>
      anyway && (evidence.outcome !== 'passed' || onto !== from)
        ? { how: 'merged-anyway', message: commitMessage(job, 'Merged-anyway: checks waived') }
        : { how: 'merged', message: commitMessage(job) },
    async vet(commit, onto) {
      if (anyway || onto === from) return undefined;
      // Whether a failure is an old one is for the branch to say as it is now.
      const checks = await checkCommit(job, repository, commit, host.signal, async (ran) =>
        ran.some(({ run }) => run.result === 'failed')
          ? (await checkBase(job, repository, onto)).flatMap((baseline) => baseline.ran)
          : job.progress.before,
      );
      evidence.combination = redacted(
        { ...evidence, combination: { onto, checks } },
        host.redact,
      ).combination;
      await save(job);
      return checks.some(({ blocks }) => blocks) ? { outcome: 'checks-failed', checks } : undefined;
    },
  });
}

/** Whether the result is merged. If a crash kept that from the evidence, it is recorded now. */
async function settleMerge(order: JobOrder, repository: Repository, evidence: Evidence) {
  const landed = !evidence.ending && (await completedLanding(repository, evidence));
  if (landed) await recordMerge(order, evidence, landed);
  return evidence.ending?.how === 'merged' || evidence.ending?.how === 'merged-anyway';
}

function recordMerge({ stateDir }: JobOrder, evidence: Evidence, { how, commit }: Landed) {
  const at = new Date().toISOString();
  return recordEnding(stateDir, evidence, {
    how: how === 'merged' ? how : 'merged-anyway',
    commit,
    at,
  });
}

/** Removes a job's work copy and branch. Its evidence and diff stay, marked as discarded. */
export function discardJob(order: JobOrder): Promise<void> {
  return inTurn(order.dir, async () => {
    const evidence = await readEvidence(order.stateDir, order.spec.id);
    const ours = !order.base || evidence?.branch === jobBranch(basename(order.dir));
    if (evidence?.landing)
      await settleMerge(order, await openRepository(order.projectDir), evidence);
    // Outside git, work that passed is already in place, and there is nothing to take back.
    if (evidence && ours && !evidence.ending && (order.base || evidence.outcome !== 'passed')) {
      await recordEnding(order.stateDir, evidence, {
        how: 'discarded',
        at: new Date().toISOString(),
      });
    }
    await removeJob(order);
  });
}

async function removeJob(order: JobOrder): Promise<void> {
  const { base, projectDir, dir } = order;
  // First, so that a folder that is half removed is never taken for a job.
  await rm(progressFile(order), { force: true });
  if (base && (await isInRepository(projectDir))) {
    await moveJobBranch(await openRepository(projectDir), basename(dir));
  }
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
}
