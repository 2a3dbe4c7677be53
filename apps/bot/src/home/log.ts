import { messageOf } from '@citadel/plain-text';
import { createConsola, LogLevels } from 'consola';
import { isExpected } from '../refusal';
import type { Secrets } from './secrets';

/** What the operator reads in the terminal or the system journal. */
export interface Log {
  info(message: string): void;
  warn(message: string): void;
  error(error: unknown): void;
}

export interface ConsoleLog extends Log {
  /** Runs each write. The terminal chat sets it, to take its prompt off the screen meanwhile. */
  aside: (write: () => void) => void;
}

export function createLog(secrets: Secrets): ConsoleLog {
  // Left to itself, consola falls silent under NODE_ENV=test, pairing link and all.
  const consola = createConsola({ level: LogLevels.info, formatOptions: { date: false } });
  const print = (level: 'log' | 'warn' | 'error', message: string) =>
    log.aside(() => consola[level](secrets.redact(message)));
  const log: ConsoleLog = {
    aside: (write) => write(),
    info: (message) => print('log', message),
    warn: (message) => print('warn', message),
    error(error) {
      const bug = error instanceof Error && !isExpected(error) ? error.stack : undefined;
      print('error', bug ?? messageOf(error));
    },
  };
  return log;
}
