import type { Worker } from '@citadel/registry';
import type { Thread, ThreadInfo } from '@citadel/worker-runner';

/** The stored thread, unless the worker's agent has changed, so that its next run begins a new one. */
export function ownThread(thread: Thread, { agent }: Worker): ThreadInfo | undefined {
  const stored = thread.info();
  return (stored?.agent ?? 'claude') === agent ? stored : undefined;
}
