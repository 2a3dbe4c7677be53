import type { Fullness, ThreadInfo } from '@citadel/worker-runner';
import type { Database } from '../home/database';
import { StoredValue } from '../home/stored-value';
import type { Outbox } from '../outbox/outbox';

/** How full a worker's thread was when its last run ended. */
export class ThreadFullness {
  readonly #stored: StoredValue<Fullness & { threadId: string }>;

  constructor(db: Database, project: { dir: string }, worker: { id: string }) {
    this.#stored = new StoredValue(db, 'fullness', project.dir, worker.id);
  }

  /** There is none for a thread that has replaced the one measured. */
  of(thread: ThreadInfo | undefined): Fullness | undefined {
    const stored = this.#stored.get();
    return stored?.threadId === thread?.threadId ? stored : undefined;
  }

  set({ threadId }: ThreadInfo, fullness: Fullness): void {
    this.#stored.set({ ...fullness, threadId });
  }
}

/** Stores what a run has measured, if anything. A full disk only puts that off. */
export function keepFullness(
  { db, outbox }: { db: Database; outbox: Outbox },
  { project, worker }: { project: { dir: string }; worker: { id: string } },
  thread: ThreadInfo | undefined,
  fullness: Fullness | undefined,
): void {
  if (!thread || !fullness) return;
  outbox.whenThereIsRoom(() => new ThreadFullness(db, project, worker).set(thread, fullness));
}

export const shareOf = ({ tokens, maxTokens }: Fullness): number => tokens / maxTokens;

const short = (amount: number) => amount.toLocaleString('en', { notation: 'compact' });

/** "12% full (120K of 1M tokens)" */
export function fullnessText(fullness: Fullness): string {
  const tokens = `${short(fullness.tokens)} of ${short(fullness.maxTokens)} tokens`;
  return `${Math.ceil(shareOf(fullness) * 100)}% full (${tokens})`;
}
