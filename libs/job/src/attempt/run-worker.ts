import { sections } from '@citadel/plain-text';
import type {
  HostTool,
  RunEnd,
  RunEvent,
  Runner,
  ToolReply,
  WorkerSettings,
} from '@citadel/worker-runner';
import { type Job, save } from './job';
import type { JobHost } from './order';

export interface Assignment {
  worker: string;
  thread: ReturnType<Runner['thread']>;
  settings: WorkerSettings;
  /** The job's own tool. The host serves any others. */
  tool: { name: string; serve: (input: unknown, signal: AbortSignal) => Promise<ToolReply> };
  /** Whether the worker has delivered, and so needs no more budget. */
  delivered: () => boolean;
  /** Sees every event, and may end the run. */
  watch?: (event: RunEvent, cancel: () => void) => void | Promise<void>;
}

/** Runs a worker on one prompt, through any pauses for budget. Throws when the job is stopped. */
export async function runWorker(
  job: Job<JobHost>,
  assignment: Assignment,
  prompt: string,
): Promise<RunEnd> {
  let end = await runOnce(job, assignment, prompt);
  while (end.outcome === 'budget' && !assignment.delivered()) {
    end = await runOnce(job, assignment, 'You were paused for budget. Go on where you left off.');
  }
  return end;
}

async function runOnce(job: Job<JobHost>, assignment: Assignment, text: string): Promise<RunEnd> {
  const { host, evidence } = job;
  const { worker, thread, settings, tool, watch } = assignment;
  host.signal.throwIfAborted();
  const withinBudget = await host.allowance();
  host.signal.throwIfAborted();
  const run = new AbortController();
  const events = thread.run({ text }, settings, {
    ...host.options,
    withinBudget,
    signal: AbortSignal.any([host.signal, run.signal]),
    onTool: (name, input, signal) =>
      name === tool.name
        ? tool.serve(input, signal)
        : (host.options.onTool?.(name, input, signal) ??
          Promise.resolve({ text: `${name} is not available in a job.`, isError: true })),
  });
  let end: RunEnd | undefined;
  for await (const event of events) {
    host.emit({ type: 'run', worker, cwd: settings.cwd, event });
    await watch?.(event, () => run.abort());
    if (event.type === 'end') end = event;
  }
  if (!end) throw new Error(`The run of ${worker} gave no final event.`);
  evidence.costUsd += end.costUsd;
  await save(job);
  return end;
}

/** Gives a worker the job's instructions and tool, on top of its own. */
export function equip(
  settings: WorkerSettings,
  instructions: string,
  tool: HostTool,
): WorkerSettings {
  return {
    ...settings,
    systemPrompt: sections(settings.systemPrompt, instructions),
    hostTools: [...(settings.hostTools ?? []), tool],
  };
}
