import { resolve } from 'node:path';
import type { SpecChange } from './changes/diff';
import { Listeners, type Events } from './changes/listeners';
import { LiveQueue } from './changes/live-queue';
import { watchFile } from './changes/watch';
import { randomId } from './id';
import { LIMITS } from './limits';
import { readySpecs } from './rules/after';
import { creation, move, type Move, moves, revision } from './rules/decide';
import type { DraftOptions, TransitionOptions } from './rules/options';
import { filing, type Proposal } from './rules/plan';
import type { Spec, SpecContent, SpecStatus } from './spec';
import { checkContent } from './validation/content';

/** The options of `openSpecStore`. */
export interface SpecStoreOptions {
  /** How many drafts may wait at once. By default there is no cap. */
  maxDrafts?: number;
  /** How long a write waits for a living holder of the lock. Default: `LIMITS.lockWaitMs`. */
  lockWaitMs?: number;
}

/** The specs in one file. A write that has resolved is on disk; failures are `SpecStoreError`s. */
export interface SpecStore {
  /** Adds a draft. Keys that are not content, such as `id` or `status`, are ignored. */
  create(content: SpecContent, options?: DraftOptions): Promise<Spec>;
  /** Adds or revises several drafts, which may name each other by `key`: all of them, or none. */
  filePlan(proposals: readonly Proposal[], options?: DraftOptions): Promise<Spec[]>;
  /** The spec with this id, if there is one. */
  get(id: string): Promise<Spec | undefined>;
  /** Every spec, in the order of the file. */
  list(): Promise<readonly Spec[]>;
  /** The approved specs whose `after` are all done, in order of approval. */
  ready(): Promise<readonly Spec[]>;
  /** Replaces the content, raises the revision and makes the spec a draft again. */
  revise(id: string, content: SpecContent, options?: DraftOptions): Promise<Spec>;
  /** Moves a spec along `TRANSITIONS`. A move to `draft` is a revision with the same content. */
  transition(id: string, to: SpecStatus, options: TransitionOptions): Promise<Spec>;
  /** Makes several moves in one write, in their order: all of them, or none. */
  transitionAll(moves: readonly Move[]): Promise<Spec[]>;
  /** Reports each change once, whichever program made it. Gives the function that unsubscribes. */
  on(event: 'change', listener: (change: SpecChange) => unknown): () => void;
  /** Reports a watched file that cannot be read, and whatever a change listener throws. */
  on(event: 'error', listener: (error: Error) => unknown): () => void;
  /** Removes all listeners and stops watching. Writes under way still finish. */
  close(): void;
}

/** Opens the store in `file`. Nothing is touched yet, and a missing file is an empty list. */
export function openSpecStore(file: string, options: SpecStoreOptions = {}): SpecStore {
  const path = resolve(file);
  const { maxDrafts, lockWaitMs = LIMITS.lockWaitMs } = options;
  const listeners = new Listeners();
  const queue = new LiveQueue(path, lockWaitMs, (change) => listeners.emit('change', change));
  let stopWatching: (() => void) | undefined;

  const capped = (draft?: DraftOptions) => ({ ...draft, maxDrafts: draft?.maxDrafts ?? maxDrafts });
  // Deferred, so that a listener which reads cannot be handed later changes before earlier ones.
  const list = () => Promise.resolve().then(() => queue.read().specs);

  function close(): void {
    listeners.clear();
    stopWatching?.();
    stopWatching = undefined;
  }

  function on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => unknown) {
    if (!['change', 'error'].includes(name)) {
      throw new TypeError(`A store has the events "change" and "error", not "${name}".`);
    }
    // The first read comes before the listener is added, so that it hears only later changes.
    stopWatching ??= watchFile(
      path,
      () => queue.read(),
      (error) => listeners.emit('error', error),
    );
    const remove = listeners.add(name, listener);
    return () => {
      remove();
      if (listeners.isEmpty) close();
    };
  }

  return {
    create: async (content, draft) =>
      queue.write(creation(randomId, checkContent(content), capped(draft))),
    filePlan: async (proposals, draft) => {
      const checked = proposals.map((one) => ({ ...one, content: checkContent(one.content) }));
      return queue.writeAll(filing(randomId, checked, capped(draft)));
    },
    get: async (id) => (await list()).find((spec) => spec.id === id),
    list,
    ready: async () => readySpecs(await list()),
    revise: async (id, content, draft) =>
      queue.write(revision(id, checkContent(content), capped(draft))),
    transition: (id, to, guards) => queue.write(move(id, to, { ...guards }, maxDrafts)),
    transitionAll: (all) => queue.writeAll(moves(structuredClone(all), maxDrafts)),
    on,
    close,
  };
}
