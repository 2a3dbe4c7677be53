import { sections } from '@citadel/plain-text';
import type {
  HostTool,
  Pauses,
  Prompt,
  RunEnd,
  RunEvent,
  RunOptions,
  Thread,
  WorkerSettings,
} from '@citadel/worker-runner';
import type { JobHost, WithDefaults } from '../order/host';
import { spendingWith } from '../record/spending';
import type { StoredJob } from '../record/stored-job';

/** One worker's part in a job. */
export interface WorkerTask {
  role: 'developer' | 'reviewer';
  thread: Thread;
  /** For the folder that it works in. */
  settings: WorkerSettings;
  /** Added to its own system prompt. */
  instructions: string;
  /** Its task, for when its history has been compacted. */
  reminder: () => string;
  /** The tool with which it delivers. */
  tool: HostTool;
  /** Whether it has, and so needs no more budget. */
  hasDelivered: () => boolean;
  steer?: RunOptions['steer'];
  beforeWrite?: RunOptions['beforeWrite'];
  /** In place of the host's. */
  onQuestion?: RunOptions['onQuestion'];
  /** Sees every event, and may end the run. */
  watch?: (event: RunEvent, cancel: () => void) => void;
}

/**
 * Runs a worker on one prompt, through any pauses for budget, and adds the cost to the evidence.
 * Throws when the job is stopped.
 */
export async function runWorker(
  record: StoredJob,
  host: WithDefaults<JobHost>,
  task: WorkerTask,
  prompt: Prompt | string,
): Promise<RunEnd> {
  const { role, thread, tool, steer, reminder, watch } = task;
  const worker = record.order[role].id;
  const settings = {
    ...task.settings,
    systemPrompt: sections(task.settings.systemPrompt, task.instructions),
    hostTools: [...(host.tools?.(role, task.settings) ?? []), tool],
  };

  async function runOnce(input: Prompt | string): Promise<RunEnd> {
    host.signal.throwIfAborted();
    const withinBudget = await host.allowance?.();
    host.signal.throwIfAborted();
    const cancel = new AbortController();
    const signal = AbortSignal.any([host.signal, cancel.signal]);
    const given = host.options?.pauses;
    const pauses = given && unlessDelivered(given, task, cancel);
    const noted = { ...settings, systemPrompt: sections(settings.systemPrompt, host.notes?.()) };
    const run = thread.run(input, noted, {
      ...host.options,
      onQuestion: task.onQuestion ?? host.options?.onQuestion,
      pauses,
      withinBudget,
      steer,
      beforeWrite: task.beforeWrite,
      reminder,
      // Each review begins afresh.
      recap: role === 'developer' ? host.options?.recap : undefined,
      signal,
    });
    for await (const event of run) {
      host.emit?.({ type: 'run', worker, cwd: settings.cwd, event });
      watch?.(event, () => cancel.abort());
    }
    const end = await run;
    await record.save({ evidence: spendingWith(record.evidence, { ...end, role }) });
    return end;
  }

  let end = await runOnce(prompt);
  while (end.outcome === 'budget' && !task.hasDelivered()) {
    end = await runOnce('You were paused for budget. Go on where you left off.');
  }
  return end;
}

/** A worker that has delivered is neither waited for nor stood in for, only to hear it say goodbye. */
function unlessDelivered(pauses: Pauses, task: WorkerTask, cancel: AbortController): Pauses {
  return {
    report: (settings, failure) => pauses.report(settings, failure),
    fallbackFor: (settings) => pauses.fallbackFor?.(settings),
    holds: (settings) =>
      pauses.holds(settings) || (task.hasDelivered() && pauses.holds(task.settings)),
    wait: async (settings, signal) =>
      task.hasDelivered() ? cancel.abort() : pauses.wait(settings, signal),
  };
}
