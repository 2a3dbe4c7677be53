import type { LogEntry, RunFields } from '@citadel/jsonl-logger';
import type { OpenRun } from '../../api';

/** The runs that are open after one more entry. Gives `runs` itself if they are the same. */
export function advance(runs: OpenRun[], entry: LogEntry, category: string): OpenRun[] {
  if (!('event' in entry)) return runs;
  const { worker = category, runId, specId, ts: since } = entry as RunFields;
  const isThisRun = (other: OpenRun) => other.worker === worker && other.runId === runId;

  switch (entry.event) {
    // A tool opens a run too, since the start of a long one lies before the entries that are read.
    case 'run_start':
    case 'tool_use':
      return runs.some(isThisRun) ? runs : [...runs, { worker, runId, specId, since }];
    case 'run_end':
      // A job's reviewer shares the job's run id, and a crash ends them both.
      return runs.filter((other) =>
        entry.outcome === 'interrupted' ? other.runId !== runId : !isThisRun(other),
      );
    default:
      return runs;
  }
}
