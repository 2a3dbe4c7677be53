import { agentName } from '@citadel/spec-store';
import type { Fullness, Thread, WorkerSettings } from '@citadel/worker-runner';
import { faultText } from '../cards/faults';
import type { Activity } from '../workers/activity';
import { fullnessText } from './fullness';

export interface Compacted {
  /** What the owner is told. */
  text: string;
  fullness?: Fullness;
}

export const NOTHING_TO_COMPACT: Compacted = { text: 'There is no thread to compact yet.' };

/** Has a thread's history replaced with a summary, and shows that as the worker's activity. */
export async function compact(
  thread: Thread,
  settings: WorkerSettings,
  activity: Pick<Activity, 'options' | 'record' | 'step'>,
  signal: AbortSignal,
): Promise<Compacted> {
  // Waiting for the pause to end would hold up the messages that a fallback can answer.
  if (activity.options.pauses?.holds(settings)) {
    return {
      text: `⏸ Nothing was compacted, since ${agentName({ agent: settings.agent ?? 'claude' })} is paused. See /status`,
    };
  }
  const run = thread.compact(settings, { signal });
  for await (const event of run) {
    // The agent's remarks on its command are no words of the worker's.
    if (event.type !== 'text') activity.record(event);
    if (event.type === 'start') activity.step('Compacting the thread');
  }
  const end = await run;
  if (end.outcome === 'failed') return { text: `⚠️ ${faultText(end.failure)}` };
  if (end.outcome !== 'answered') return { text: '⏹ Stopped.' };
  const { fullness } = end;
  return {
    text: `🗜 Compacted.${fullness ? ` It is now ${fullnessText(fullness)}.` : ''}`,
    fullness,
  };
}
