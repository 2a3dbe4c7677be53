import type { WorkerEntry } from '@citadel/jsonl-logger';
import type { Worker } from '@citadel/registry';
import type { Project } from '../projects/project';

const MOST_ENTRIES = 2000;
const LONGEST = 40_000;

interface Span {
  from: string;
  to: string;
  /** What the agent is sent after the recap. */
  prompt: string;
}

/** What happened between the owner and a worker, in one job or else outside any, for an agent that takes over. */
export async function recapOf(
  { project, worker, specId }: { project: Project; worker: Worker; specId?: string },
  span: Span,
): Promise<string> {
  const { records } = await project.logs.read(worker.log_category, { limit: MOST_ENTRIES });
  const entries = records
    .map(({ entry }) => entry as WorkerEntry)
    .filter((entry) => entry.worker === worker.id && entry.specId === specId);
  return recapFrom(entries, worker.label, span);
}

/** All that was said, and the steps of the last run that took any, which may be unfinished. The end, if it is long. */
export function recapFrom(all: WorkerEntry[], label: string, { from, to, prompt }: Span): string {
  const earlier = all.filter(({ ts }) => ts <= to);
  // The message that began a thread is logged just before the thread exists.
  const runs = new Set(earlier.filter(({ ts }) => ts >= from).map(({ runId }) => runId));
  const entries = earlier.filter(({ runId }) => runs.has(runId));
  const lastAtWork = entries.findLast((entry) => 'tool' in entry)?.runId;
  const lastSaid = entries.findLast((entry) => 'role' in entry);
  const failed = new Set(
    entries.flatMap((entry) => ('isError' in entry && entry.isError ? entry.toolUseId : [])),
  );
  const lineOf = (entry: WorkerEntry) => {
    if ('tool' in entry && entry.runId === lastAtWork)
      return `Used ${entry.tool}${failed.has(entry.toolUseId) ? ', which failed' : ''}: ${entry.summary}`;
    if (!('role' in entry)) return [];
    if (entry.role !== 'ceo') return `${label}: ${entry.text}`;
    // The prompt need not hold it: after a pause, that is only the word to go on.
    return entry === lastSaid && prompt.includes(entry.text) ? [] : `Owner: ${entry.text}`;
  };
  const text = entries.flatMap(lineOf).join('\n\n');
  return text.length > LONGEST ? `…${text.slice(-LONGEST).toWellFormed()}` : text;
}
