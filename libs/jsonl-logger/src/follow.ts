import { watchPaths } from '@citadel/folder-watch';
import { catchUp } from './catch-up';
import { decodeCursor, encodeCursor } from './cursor';
import type { FollowedRecord } from './entries';
import { LogError } from './log-error';
import { checkCategory } from './log-files';
import { presentEnd } from './open-file';

export interface FollowOptions {
  /** The cursor to go on from; by default the end at the time of the call. */
  from?: string | undefined;
  /** By default all, also those that appear later. */
  categories?: readonly string[] | undefined;
  /** Ends the loop, without an error. */
  signal?: AbortSignal | undefined;
}

/** Checks the options and fixes the start at once; reads and watches only when iterated. */
export function follow<Entry>(
  dir: string,
  { from, categories, signal }: FollowOptions,
  closing: AbortSignal,
): AsyncGenerator<FollowedRecord<Entry>, void> {
  categories?.forEach(checkCategory);
  const cursor = from === undefined ? presentEnd(dir) : decodeCursor(from);
  const signals = signal ? [closing, signal] : [closing];

  return (async function* () {
    if (signals.some(({ aborted }) => aborted)) return;
    const folder = new FolderChanges(dir);
    const stop = () => {
      folder.close();
      for (const each of signals) each.removeEventListener('abort', stop);
    };
    for (const each of signals) each.addEventListener('abort', stop);
    try {
      while (await folder.next()) {
        for await (const record of catchUp<Entry>(dir, cursor, categories)) {
          if (folder.closed) return;
          yield { ...record, cursor: encodeCursor(cursor) };
        }
      }
    } finally {
      stop();
    }
  })();
}

/** A folder's changes, for a reader that takes them at its own pace. */
class FolderChanges {
  closed = false;
  #changed = true;
  #failure: LogError | undefined;
  #wake: (() => void) | undefined;
  readonly #stopWatching: () => void;

  constructor(dir: string) {
    this.#stopWatching = watchPaths({
      paths: () => [dir],
      onChange: () => this.#notice(),
      onError: (cause, path) => {
        this.#failure = new LogError('read-failed', `Cannot watch ${path}`, cause);
      },
    });
  }

  /** Waits for a change since the last call; the first call does not wait. False once closed. */
  async next(): Promise<boolean> {
    if (!this.#changed) await new Promise<void>((resolve) => (this.#wake = resolve));
    if (this.closed) return false;
    if (this.#failure) throw this.#failure;
    this.#changed = false;
    return true;
  }

  close(): void {
    this.closed = true;
    this.#stopWatching();
    this.#notice();
  }

  #notice(): void {
    this.#changed = true;
    this.#wake?.();
  }
}
