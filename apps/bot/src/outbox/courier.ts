import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@citadel/plain-text';
import { ChatError } from '../chat/chat-error';
import { CannotStore } from '../home/database';
import { toRich } from '../text/rich';
import { deliver, isFault, unformatted } from './deliver';
import { Glimpses } from './glimpses';
import type { StoredLetter } from './letters';
import type { Post } from './post';

/** After this many faults in a row, the letter itself may be the trouble. */
const SUSPECT_AFTER = 5;
const LOOK_MS = 200;
const backoffMs = (failures: number) => Math.min(100 * 2 ** failures, 30_000);

type Failed = StoredLetter & { failures: number };

/** Carries one chat's letters, one at a time and in order, and its glimpses in the gaps. */
export class Courier {
  readonly glimpses: Glimpses;
  /** The letter on its way, whose message is not on record yet. */
  carrying: StoredLetter | undefined;
  #round: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly post: Post,
    private readonly chatId: number,
  ) {
    this.glimpses = new Glimpses(post, chatId);
  }

  get busy(): boolean {
    return this.#round !== undefined;
  }

  wake(): void {
    // It sets off a moment later, when the transaction that posted the letter is committed.
    this.#round ??= Promise.resolve().then(() => this.#carryAll());
  }

  async #carryAll(): Promise<void> {
    const { closing, log } = this.post;
    clearTimeout(this.#timer);
    try {
      for (let step = this.#nextStep(); step; step = this.#nextStep()) {
        await step().catch(async (error: unknown) => {
          if (!(error instanceof CannotStore) && !closing.aborted) log.error(error);
          await this.#wait(backoffMs(SUSPECT_AFTER));
        });
      }
    } finally {
      this.#round = undefined;
    }
  }

  #nextStep(): (() => Promise<void>) | undefined {
    if (this.post.closing.aborted) return undefined;
    const letter = this.post.letters.next(this.chatId);
    if (letter) return () => this.#carry(letter);
    const due = this.glimpses.next();
    if (due && due.at <= Date.now()) return () => this.glimpses.show(due.glimpse);
    if (due) this.#timer = setTimeout(() => this.wake(), due.at - Date.now()).unref();
    return undefined;
  }

  async #carry(letter: StoredLetter): Promise<void> {
    const flooded = this.glimpses.floodedUntil - Date.now();
    if (flooded > 0) return this.#wait(flooded);
    const suspect = (letter.failures ?? 0) >= SUSPECT_AFTER && (await this.#isChatUp());
    const error = await this.#attempt(letter);
    if (!error) return;
    if (error.code === 'flood') return this.#wait(error.retryAfterMs ?? 1000);

    const failed = { ...letter, failures: (letter.failures ?? 0) + 1 };
    if (error.code === 'unavailable') return this.#outlast(failed, error, suspect);
    const other =
      (error.code === 'formatting' && unformatted(letter)) || this.#reroute(letter, error);
    if (!other) return this.#park(failed, error);
    this.post.letters.update(other);
    this.post.wake(other.place.chatId);
  }

  async #attempt(letter: StoredLetter): Promise<ChatError | undefined> {
    const { chat, db, letters, sent, closing } = this.post;
    this.carrying = letter;
    try {
      const messageId = await deliver(chat, sent, letter);
      await db.commit(() => {
        if (messageId !== undefined) sent.record(letter, messageId);
        letters.delete(letter);
      }, closing);
      this.glimpses.spend();
      return undefined;
    } catch (error) {
      if (error instanceof ChatError) return error;
      if (error instanceof CannotStore || closing.aborted) throw error;
      // Left first in line, it would fail the same way for ever, also after a restart.
      return new ChatError('refused', messageOf(error));
    } finally {
      this.carrying = undefined;
    }
  }

  /** A chat that is up refuses an empty message, so this test shows the owner nothing. */
  #isChatUp(): Promise<boolean> {
    return this.post.chat.send({ chatId: this.chatId }, { text: toRich('') }).then(
      () => true,
      (error: unknown) => isFault(error, 'refused'),
    );
  }

  /**
   * In an outage the order is kept. Only a letter that fails while the chat is up, and while the
   * next one passes, steps aside.
   */
  async #outlast(letter: Failed, error: ChatError, suspect: boolean): Promise<void> {
    const { letters, log, closing } = this.post;
    if (letter.failures === 3) log.warn(`Sending fails, and is being retried: ${error.message}`);
    letters.update(letter);
    const retryAt = Date.now() + backoffMs(letter.failures);
    while (suspect && Date.now() < retryAt && !closing.aborted) {
      const next = letters.next(this.chatId, letter.seq);
      if (!next) await this.#wait(LOOK_MS);
      else if (await this.#attempt(next)) break;
      else return this.#park(letter, error);
    }
    await this.#wait(retryAt - Date.now());
  }

  #reroute(letter: StoredLetter, error: ChatError): StoredLetter | undefined {
    const { place, outgoing } = letter;
    const { ownerPlace } = this.post;
    const to = error.code === 'topic-gone' && place.topicId ? { chatId: place.chatId } : ownerPlace;
    if (to.chatId === place.chatId && place.topicId === undefined) return undefined;
    return { ...letter, place: to, outgoing: outgoing && { ...outgoing, replyTo: undefined } };
  }

  async #park(letter: StoredLetter, error: ChatError): Promise<void> {
    const { letters, log, alarm } = this.post;
    letters.update(letter, { parked: true });
    if (letter.reported || !letter.outgoing) return;
    const text = `A message was not delivered. It is kept, and tried again later. ${error.message}`;
    log.warn(text);
    if (await alarm(text)) letters.update({ ...letter, reported: true }, { parked: true });
  }

  async #wait(ms: number): Promise<void> {
    await sleep(Math.max(ms, 0), undefined, { signal: this.post.closing }).catch(() => undefined);
  }
}
