import { captureJob } from '@citadel/job';
import type { Task } from './task';
import { present } from './work';

/** After a shutdown or a crash: keeps the work, and leaves it to the owner to resume it. */
export async function salvage(task: Task): Promise<void> {
  const { order, startedAt, reading } = task.job;
  const evidence =
    order && startedAt
      ? await captureJob(order, task.parts.secrets, { startedAt, reading })
      : undefined;
  // With nothing on record since its start, this attempt had not begun.
  if (!order || !evidence || Date.parse(evidence.updatedAt) < (startedAt ?? 0)) {
    task.requeue();
    return;
  }
  const cutShort = evidence.outcome === 'stopped' || evidence.outcome === 'interrupted';
  const interrupted = { outcome: 'interrupted', reason: 'The job was interrupted.' } as const;
  await present(task, order, cutShort ? { ...evidence, ...interrupted } : evidence);
}
