/** Whatever has not ended by then is left as a crash would leave it. */
const SHUTDOWN_MS = 4500;

/**
 * `signal` aborts when the system or `quit` asks the process to end. Even past the limit it waits
 * for `beforeExit`, since a service manager kills every worker as soon as this process is gone.
 */
export function watchForShutdown(beforeExit: () => Promise<void>): {
  signal: AbortSignal;
  quit: () => void;
} {
  const shutdown = new AbortController();
  const quit = () => {
    shutdown.abort();
    setTimeout(() => void beforeExit().finally(() => process.exit()), SHUTDOWN_MS);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, quit);
  return { signal: shutdown.signal, quit };
}
