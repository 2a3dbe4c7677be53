import { addAbortListener } from 'node:events';

const lastInLine = new Map<string, Promise<unknown>>();

/**
 * Runs `task` once all earlier tasks with the same key have ended. If `signal` aborts while it
 * waits for them, it rejects at once and never runs.
 */
export function inTurn<T>(key: string, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const earlier = lastInLine.get(key);
  const result = (earlier && signal ? waitFor(earlier, signal) : Promise.resolve(earlier)).then(
    task,
  );
  const ended = Promise.allSettled([earlier, result]).then(() => {
    if (lastInLine.get(key) === ended) lastInLine.delete(key);
  });
  lastInLine.set(key, ended);
  return result;
}

function waitFor(earlier: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason as Error));
    void earlier.then(resolve).finally(() => listener[Symbol.dispose]());
  });
}
