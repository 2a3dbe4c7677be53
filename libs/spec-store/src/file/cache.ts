import { readFileSync, statSync, type Stats } from 'node:fs';
import { errnoOf, SpecStoreError } from '../error';
import { LIMITS } from '../limits';
import { decodeQueue } from './decode';
import { EMPTY_QUEUE, type Queue } from './queue';

/** File times are coarse, up to 2 s: a file younger than that can change and keep its times. */
const SETTLE_MS = 2000;

interface LastRead {
  bytes: Buffer;
  result: Queue | SpecStoreError;
  /** Set once the file's times can be trusted to show any further change. */
  stamp?: string;
}

/**
 * Reads the file, and parses it only when its bytes have changed. Reads are synchronous so that a
 * slow one can never deliver an older queue after a newer one.
 */
export class QueueCache {
  readonly #file: string;
  #last: LastRead | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  read(): Queue {
    const result = this.#load();
    if (result instanceof SpecStoreError) throw result;
    return result;
  }

  /** Takes note of our own write, which then needs no parsing. */
  remember(bytes: Buffer, queue: Queue): void {
    this.#last = { bytes, result: queue };
  }

  #load(): Queue | SpecStoreError {
    const now = Date.now();
    const stats = this.#access(() => statSync(this.#file));
    if (!stats) return EMPTY_QUEUE;
    const last = this.#last;
    const stamp = stampOf(stats);
    if (last?.stamp === stamp) return last.result;

    checkFileSize(this.#file, stats.size);
    const bytes = this.#access(() => readFileSync(this.#file));
    if (!bytes) return EMPTY_QUEUE;
    const result = last?.bytes.equals(bytes) ? last.result : decodeQueue(this.#file, bytes);
    this.#last = { bytes, result, stamp: now - stats.ctimeMs > SETTLE_MS ? stamp : undefined };
    return result;
  }

  /** Gives nothing if the file is missing. */
  #access<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch (cause) {
      if (errnoOf(cause) === 'ENOENT') return undefined;
      const message = `${this.#file} cannot be read: ${(cause as Error).message}`;
      throw new SpecStoreError('damaged', message, { cause });
    }
  }
}

export function checkFileSize(file: string, bytes: number): void {
  if (bytes <= LIMITS.fileBytes) return;
  throw new SpecStoreError(
    'too-large',
    `${file} may take at most ${LIMITS.fileBytes / 2 ** 20} MB, and needs ${Math.ceil(bytes / 2 ** 20)} MB. Move finished specs out of it.`,
  );
}

function stampOf({ dev, ino, size, mtimeMs, ctimeMs }: Stats): string {
  return [dev, ino, size, mtimeMs, ctimeMs].join();
}
