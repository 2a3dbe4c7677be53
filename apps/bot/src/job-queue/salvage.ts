import { captureJob } from '@citadel/job';
import type { Evidence } from '@citadel/spec-store';
import { LIMITS } from '../limits';
import { present } from './present';
import type { QueuedJob } from './store';
import type { Task } from './task';

export type AfterRestart =
  { does: 'resume'; stall: QueuedJob['stall'] } | { does: 'wait'; why?: string };

/** After a shutdown or a crash: keeps the work, and resumes it where that can harm nothing. */
export async function salvage(task: Task): Promise<void> {
  const { order, startedAt, reading, ask } = task.job;
  // At once, since the owner's answer may be waiting in the inbox.
  if (ask) task.save({ ask: { ...ask, phase: 'parked' } });
  const evidence =
    order && startedAt
      ? await captureJob(order, task.parts.secrets, { startedAt, reading })
      : undefined;
  // With nothing on record since its start, this attempt had not begun.
  if (!order || !evidence || Date.parse(evidence.updatedAt) < (startedAt ?? 0)) {
    task.requeue();
    return;
  }
  if (evidence.outcome !== 'stopped' && evidence.outcome !== 'interrupted') {
    return present(task, order, evidence);
  }
  const next = afterRestart(task.job, evidence);
  if (next.does === 'resume') {
    // A queued job that holds its spec would pass for one that has a result.
    await task.release('approved', 'The job was interrupted, and resumes.');
    const cut = { atWork: undefined, reading: undefined, startedAt: undefined };
    const isStopped = task.stop.signal.aborted && !task.closing.aborted;
    if (!isStopped) {
      task.requeue({ ...cut, stall: next.stall });
      return;
    }
  }
  const why = next.does === 'wait' && next.why;
  const reason = `The job was interrupted.${why ? ` ${why}` : ''}`;
  await present(task, order, { ...evidence, outcome: 'interrupted', reason });
}

/** What becomes of a job that was cut short. */
export function afterRestart(job: QueuedJob, evidence: Evidence): AfterRestart {
  const { afterCrash, stall } = job;
  // Version 0.1.0 kept no record of what a job was allowed.
  if (job.ask || !afterCrash || afterCrash === 'was-stopped') return { does: 'wait' };
  if (afterCrash === 'was-allowed') {
    return { does: 'wait', why: 'It had been allowed something outside its sandbox.' };
  }
  // A job that waited for its account was in the middle of nothing.
  if (job.pause) return { does: 'resume', stall };
  if (!job.order?.base) return { does: 'wait', why: 'It works in your project folder.' };
  // A shutdown in good order is not the job's doing.
  if (evidence.outcome === 'stopped') return { does: 'resume', stall };

  const at = milestoneOf(evidence);
  const resumes = stall?.at === at ? stall.resumes + 1 : 1;
  return resumes > LIMITS.stalledResumes
    ? { does: 'wait', why: `That happened ${resumes} times with no progress in between.` }
    : { does: 'resume', stall: { at, resumes } };
}

/** Changes when a job gets further. Tool calls do not count: each try repeats some of them. */
function milestoneOf({ commit, summary, checks, proof, review }: Evidence): string {
  return JSON.stringify([commit, !!summary, checks.length, proof?.verdict, review?.outcome]);
}
