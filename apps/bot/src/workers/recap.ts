import type { MessageEntry, WorkerEntry } from '@citadel/jsonl-logger';
import type { Worker } from '@citadel/registry';
import type { Project } from '../projects/project';

const MOST_ENTRIES = 2000;
const LONGEST = 40_000;

/** What the owner and a worker said in a span of time, in one job or else outside any. The end, if it is long. */
export async function recapOf(
  { project, worker, specId }: { project: Project; worker: Worker; specId?: string },
  { from, to }: { from: string; to: string },
): Promise<string> {
  const { records } = await project.logs.read(worker.log_category, { limit: MOST_ENTRIES });
  const entries = records
    .map(({ entry }) => entry as WorkerEntry)
    .filter((entry) => entry.worker === worker.id && entry.specId === specId && entry.ts <= to);
  // The message that began a thread is logged just before the thread exists.
  const runs = new Set(entries.filter(({ ts }) => ts >= from).map(({ runId }) => runId));
  const said = entries.filter(
    (entry): entry is MessageEntry => 'role' in entry && runs.has(entry.runId),
  );
  // The message that is being answered follows the recap anyway.
  if (said.at(-1)?.role === 'ceo') said.pop();
  const text = said
    .map(({ role, text }) => `${role === 'ceo' ? 'Owner' : worker.label}: ${text}`)
    .join('\n\n');
  return text.length > LONGEST ? `…${text.slice(-LONGEST).toWellFormed()}` : text;
}
