import { messageOf } from '@citadel/plain-text';
import type { Steering } from '@citadel/worker-runner';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import { StoredValue } from '../home/stored-value';
import type { Outbox } from '../outbox/outbox';
import type { Activity } from '../workers/activity';
import type { RunInput } from '../workers/input/input';

/** Something that the owner wrote to a job that was under way. */
export interface JobMessage {
  id: string;
  place: Place;
  messageId?: number;
  input: RunInput;
}

/**
 * One job's messages, each from its arrival until the developer has it. They are kept apart from the
 * job's row, which a running task overwrites. One notice under each says what has become of it.
 */
export class JobMessages {
  readonly #stored: StoredValue<JobMessage[]>;

  constructor(
    private readonly parts: { db: Database; outbox: Outbox },
    private readonly job: { project: string; specId: string },
  ) {
    this.#stored = new StoredValue(parts.db, 'job-messages', job.project, job.specId);
  }

  get waiting(): JobMessage[] {
    return this.#stored.get() ?? [];
  }

  add(message: JobMessage): void {
    const { db, outbox } = this.parts;
    const { id, place, messageId } = message;
    if (this.waiting.some((known) => known.id === id)) return;
    db.transaction(() => {
      this.#stored.set([...this.waiting, message]);
      // So that a reply to the owner's own message goes to the same job.
      if (messageId !== undefined)
        outbox.sent.record({ place, piece: 0, about: this.#about }, messageId);
      this.#notify(message, '📨 Kept for the developer, who gets it at its next step.');
    });
  }

  /** Gives what the job asks for its `messages`. It fetches each one's files and voice once. */
  reader(activity: Activity, signal: AbortSignal): () => Promise<Steering[]> {
    const read = async ({ id, input }: JobMessage): Promise<Steering[]> => {
      try {
        const { words, ...prompt } = await activity.read(input, signal);
        activity.journal.write({ role: 'ceo', text: words });
        return [{ id, ...prompt }];
      } catch (error) {
        signal.throwIfAborted();
        this.#close(id, '⚠️ This did not reach the developer.');
        // An edited notice makes no sound, and the owner has to act on this one.
        activity.say({ text: `⚠️ ${messageOf(error)}` });
        return [];
      }
    };
    const known = new Map<string, Promise<Steering[]>>();
    const readOnce = (message: JobMessage) => {
      const reading = known.get(message.id) ?? read(message);
      known.set(message.id, reading);
      return reading;
    };
    return async () => (await Promise.all(this.waiting.map(readOnce))).flat();
  }

  heard(id: string): void {
    this.#close(id, '✅ It has reached the developer.');
  }

  /** The job has stopped short, and the owner decides whether it goes on. */
  holdOver(): void {
    const text =
      '📨 The job stopped before the developer got this. It is kept for when the job goes on.';
    for (const message of this.waiting) this.#notify(message, text);
  }

  dropAll(why: string): void {
    for (const { id } of this.waiting)
      this.#close(id, `🚫 This did not reach the developer: ${why}.`);
  }

  #close(id: string, text: string): void {
    this.parts.outbox.whenThereIsRoom(() => {
      const message = this.waiting.find((one) => one.id === id);
      const others = this.waiting.filter((one) => one.id !== id);
      if (others.length > 0) this.#stored.set(others);
      else this.#stored.clear();
      if (message) this.#notify(message, text);
    });
  }

  #notify({ id, place, messageId: replyTo }: JobMessage, text: string): void {
    const slot = `${id}:job-message`;
    this.parts.outbox.post(place, { slot, text, about: this.#about, replyTo, silent: true });
  }

  get #about() {
    return { project: this.job.project, worker: 'developer', job: this.job.specId };
  }
}
