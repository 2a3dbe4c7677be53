import { QueueCache } from '../file/cache';
import { encodeQueue, putSpec, type Queue } from '../file/queue';
import { updateFile, type Replace } from '../file/update';
import type { Decision } from '../rules/decide';
import type { Spec } from '../spec';
import { assertValid } from '../validation/content';
import { SPEC_QUEUE_SCHEMA } from '../validation/schema';
import type { SpecChange } from './diff';
import { ChangeTracker } from './tracker';

/** Every read and write of the file passes here, so no change goes unreported. */
export class LiveQueue {
  readonly #file: string;
  readonly #lockWaitMs: number;
  readonly #report: (change: SpecChange) => void;
  readonly #cache: QueueCache;
  readonly #tracker = new ChangeTracker();
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(file: string, lockWaitMs: number, report: (change: SpecChange) => void) {
    this.#file = file;
    this.#lockWaitMs = lockWaitMs;
    this.#report = report;
    this.#cache = new QueueCache(file);
  }

  read(): Queue {
    const queue = this.#cache.read();
    for (const change of this.#tracker.observe(queue.specs)) this.#report(change);
    return queue;
  }

  /** Applies `decide` to the file as it is under the lock. Calls take effect in their order. */
  async write(decide: Decision): Promise<Spec> {
    const [spec] = await this.writeAll((specs, now) => [decide(specs, now)]);
    return spec as Spec;
  }

  /** The same for several specs, which are stored in one write. */
  writeAll(decide: Decision<Spec[]>): Promise<Spec[]> {
    const result = this.#lastWrite.then(() =>
      updateFile(this.#file, this.#lockWaitMs, (replace) => this.#apply(decide, replace)),
    );
    this.#lastWrite = result.catch(() => undefined);
    return result;
  }

  async #apply(decide: Decision<Spec[]>, replace: Replace): Promise<Spec[]> {
    let queue = this.read();
    const decided = decide(queue.specs, new Date().toISOString());
    if (decided.every((spec) => queue.specs.includes(spec))) return decided;

    const stored = decided.map((next) => {
      // Untyped callers can pass anything as `by` or `key`, and that must not damage the file.
      assertValid(SPEC_QUEUE_SCHEMA.items, next);
      const put = putSpec(queue, next);
      queue = put.queue;
      return put.spec;
    });
    const bytes = encodeQueue(queue);
    let changes: SpecChange[] = [];
    try {
      await replace(bytes, () => {
        this.#cache.remember(bytes, queue);
        changes = stored.map((spec) => this.#tracker.record(queue.specs, spec));
      });
    } finally {
      for (const change of changes) this.#report(change);
    }
    return stored;
  }
}
