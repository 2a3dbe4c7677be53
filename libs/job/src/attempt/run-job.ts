import { messageOf } from '@citadel/plain-text';
import type { Evidence } from '@citadel/spec-store';
import { openRepository } from '../git/repository';
import { develop } from './develop';
import { type Verdict, verdictOn } from './finish';
import { gitSite } from './git-site';
import { inTurn } from './in-turn';
import { type Job, newJob, openJob, redacted, save } from './job';
import type { JobHost, JobOrder, JobResult } from './order';
import { captureResult } from './result';
import { review } from './review';
import { folderSite, type Site } from './site';

/** Starts or continues a job. Never throws, and whatever the outcome, the work so far is kept. */
export function runJob(order: JobOrder, host: JobHost): Promise<JobResult> {
  return inTurn(order.dir, async () => {
    const began = Date.now();
    let job = newJob(order, host);
    let verdict: Verdict;
    try {
      job = await openJob(order, host);
      verdict = await attempt(job).catch((error: unknown) => failure(error, host.signal));
      Object.assign(job.evidence, { outcome: verdict.outcome, reason: verdict.reason });
      job.evidence.durationMs += Date.now() - began;
      await save(job);
    } catch (error) {
      verdict = failure(error);
      Object.assign(job.evidence, verdict);
    }
    const evidence = redacted(job.evidence, host.redact);
    return { ...verdict, reason: evidence.reason, evidence };
  });
}

function failure(error: unknown, signal?: AbortSignal): Verdict {
  return signal?.aborted
    ? { outcome: 'stopped', reason: 'The job was stopped.' }
    : { outcome: 'failed', reason: messageOf(error) };
}

async function attempt(job: Job<JobHost>): Promise<Verdict> {
  const { order, progress, evidence } = job;
  if (evidence.revision !== order.spec.revision) {
    // The work is kept, but the developer has not read the new text, and nothing has met it.
    Object.assign(progress, { briefed: false, accepted: false });
    evidence.revision = order.spec.revision;
    delete evidence.changes;
  }
  // Accepted work that was cut off before its card needs no more of the developer.
  const cutOff = ['running', 'interrupted', 'stopped'].includes(evidence.outcome);
  progress.accepted &&= cutOff && !order.followUp && !order.catchUp;
  Object.assign(evidence, { outcome: 'running', reason: undefined, landing: undefined });
  await save(job, progress.prepared || evidence.commit ? undefined : '');

  const site = order.base ? await gitSite(job) : folderSite(job);
  const verdict = await work(job, site);
  if (verdict.outcome === 'passed' && site.repository && evidence.commit) {
    delete evidence.review;
    evidence.review = await review(job, site.repository, evidence.commit);
  }
  return verdict;
}

async function work(job: Job<JobHost>, site: Site): Promise<Verdict> {
  if (job.progress.accepted) {
    await site.settle(true);
    return verdictOn(job);
  }
  await site.prepare();
  return develop(job, site).finally(() => (job.progress.accepted ? undefined : site.capture()));
}

/** What the host knows of an attempt that never ended, and its evidence thus does not hold. */
export interface CutShort {
  startedAt: number;
  /** The last `onCost` of the run that was under way. */
  reading?: { costUsd: number; at: number };
}

/** After a crash: keeps the work so far as the job's result, and runs nothing. */
export function captureJob(
  order: JobOrder,
  host: Pick<JobHost, 'redact'>,
  { startedAt, reading }: CutShort,
): Promise<Evidence> {
  return inTurn(order.dir, async () => {
    const job = await openJob(order, host);
    if (job.evidence.outcome !== 'running') return job.evidence;
    const lastSign = Math.max(Date.parse(job.evidence.updatedAt), reading?.at ?? 0, startedAt);
    if (order.base && !job.progress.accepted) {
      await captureResult(job, await openRepository(order.projectDir));
    }
    job.evidence.durationMs += lastSign - startedAt;
    job.evidence.costUsd += reading?.costUsd ?? 0;
    Object.assign(job.evidence, { outcome: 'interrupted', reason: 'The job was interrupted.' });
    await save(job);
    return redacted(job.evidence, host.redact);
  });
}
