import { watchPaths } from '@citadel/folder-watch';

const POLL_MS = 250;

/**
 * Calls `read` whenever `file` may have changed, and gives the function that stops that. Events
 * make this quick, and a poll makes it sure where the file system sends none. What `read` throws
 * goes to `onError` once, and only if it lasts from one poll to the next, since a file that is
 * being saved in place is broken for a moment.
 */
export function watchFile(file: string, read: () => void, onError: (error: Error) => void) {
  let failure: { message: string; polls: number } | undefined;

  function tryRead(): Error | undefined {
    try {
      read();
      failure = undefined;
      return undefined;
    } catch (error) {
      return error as Error;
    }
  }

  function poll(): void {
    const error = tryRead();
    if (!error) return;
    if (failure?.message !== error.message) failure = { message: error.message, polls: 0 };
    if (++failure.polls === 2) onError(error);
  }

  // A failure to watch needs no report, since the poll goes on.
  const stopWatching = watchPaths({ paths: () => [file], onChange: tryRead, onError: () => {} });
  const timer = setInterval(poll, POLL_MS);
  poll();
  return () => {
    clearInterval(timer);
    stopWatching();
  };
}
