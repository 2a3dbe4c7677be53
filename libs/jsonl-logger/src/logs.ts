import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { encodeCursor } from './cursor';
import type { FollowedRecord, LogEntry, NewEntry } from './entries';
import { follow, type FollowOptions } from './follow';
import { LogError } from './log-error';
import { prune } from './prune';
import { type LogPage, type ReadOptions, readPage } from './read';
import { presentEnd } from './open-file';
import { Writer } from './writer';

export interface LogsOptions {
  /** The clock, for tests. */
  now?: (() => Date | number) | undefined;
}

/** A folder of `<category>-YYYY-MM-DD.log` files. Any number of processes may write and read it. */
export interface Logs<Entry = LogEntry> {
  /** Writes one line, with `ts` first, to the file of today in UTC. Readers see it on return. */
  append(category: string, entry: NewEntry<Entry>): void;
  /** The newest records of a category, across days. */
  read(category: string, options?: ReadOptions): Promise<LogPage<Entry>>;
  /** The present end of all categories, as a short text that is safe in a URL or a header. */
  cursor(): string;
  /** Every record after a cursor, then each new one. Throws at once if the cursor is bad. */
  follow(options?: FollowOptions): AsyncGenerator<FollowedRecord<Entry>, void>;
  /**
   * Deletes the files whose whole day is more than `keepDays` days ago, and gives their paths.
   * A jump of the clock by over a week counts only once 30 dates have been seen since.
   */
  prune(keepDays: number): string[];
  /** Closes the files and ends every `follow`. */
  close(): void;
}

/** Opens a folder of daily logs. Nothing is made on disk before the first append. */
export function openLogs<Entry = LogEntry>(
  folder: string,
  { now = Date.now }: LogsOptions = {},
): Logs<Entry> {
  const dir = resolve(folder);
  const writer = new Writer(dir);
  const closing = new AbortController();
  setMaxListeners(Infinity, closing.signal);

  function checkOpen(): void {
    if (closing.signal.aborted) throw new LogError('closed', `The logs in ${dir} were closed`);
  }

  return {
    append(category, entry) {
      checkOpen();
      writer.append(category, new Date(now()).toISOString(), entry);
    },
    async read(category, options = {}) {
      checkOpen();
      return readPage(dir, category, options);
    },
    cursor() {
      checkOpen();
      return encodeCursor(presentEnd(dir));
    },
    follow(options = {}) {
      checkOpen();
      return follow(dir, options, closing.signal);
    },
    prune(keepDays) {
      checkOpen();
      writer.release(); // A deleted file keeps its disk space while it is open.
      return prune(dir, keepDays, Number(now()));
    },
    close() {
      writer.release();
      closing.abort();
    },
  };
}
