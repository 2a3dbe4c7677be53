import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@citadel/plain-text';
import type { Place } from '../chat/chat';
import { ChatError } from '../chat/chat-error';
import { CannotStore } from '../home/database';
import type { Log } from '../home/log';
import { toRich } from '../text/rich';
import { isFault, makeCall, unformatted } from './chat-call';
import { LiveMessages, type LiveParts } from './live-messages';
import type { PendingCall, PendingCalls } from './pending-calls';

/** After this many failures in a row, the call itself may be at fault, and not the connection. */
const SUSPECT_AFTER = 5;
/** How often to look for a later call, which would show whether others get through. */
const LOOK_AGAIN_MS = 200;
const backoffMs = (failures: number) => Math.min(100 * 2 ** failures, 30_000);

type FailedCall = PendingCall & { failures: number };

export interface SenderParts extends LiveParts {
  pending: PendingCalls;
  log: Log;
  /** The owner's private chat, which takes what cannot be delivered elsewhere. */
  ownerPlace: Place;
  alarm: (text: string) => Promise<boolean>;
  /** Wakes the sender of another chat. */
  wake: (chatId: number) => void;
}

/** Makes one chat's pending calls, one at a time and in order. When there is none, shows live messages. */
export class ChatSender {
  readonly live: LiveMessages;
  /** The call being made. Its message may be in the chat already, but is not recorded yet. */
  inFlight: PendingCall | undefined;
  #sending: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly parts: SenderParts,
    private readonly chatId: number,
  ) {
    this.live = new LiveMessages(parts, chatId);
  }

  get busy(): boolean {
    return this.#sending !== undefined;
  }

  wake(): void {
    // Starts in a microtask, so that the transaction that stored the call is committed first.
    this.#sending ??= Promise.resolve().then(() => this.#sendAll());
  }

  async #sendAll(): Promise<void> {
    const { closing, log } = this.parts;
    clearTimeout(this.#timer);
    try {
      for (let step = this.#nextStep(); step; step = this.#nextStep()) {
        await step().catch(async (error: unknown) => {
          if (!(error instanceof CannotStore) && !closing.aborted) log.error(error);
          await this.#wait(backoffMs(SUSPECT_AFTER));
        });
      }
    } finally {
      this.#sending = undefined;
    }
  }

  #nextStep(): (() => Promise<void>) | undefined {
    if (this.parts.closing.aborted) return undefined;
    const call = this.parts.pending.next(this.chatId);
    if (call) return () => this.#send(call);
    const due = this.live.next();
    if (due && due.at <= Date.now()) return () => this.live.show(due.message);
    if (due) this.#timer = setTimeout(() => this.wake(), due.at - Date.now()).unref();
    return undefined;
  }

  /** Tries a call once, and after a failure decides whether it waits, changes or is parked. */
  async #send(call: PendingCall): Promise<void> {
    const blockedMs = this.live.blockedUntil - Date.now();
    if (blockedMs > 0) return this.#wait(blockedMs);
    const isSuspect = (call.failures ?? 0) >= SUSPECT_AFTER && (await this.#isChatUp());
    const error = await this.#attempt(call);
    if (!error) return;
    if (error.code === 'flood') return this.#wait(error.retryAfterMs ?? 1000);

    const failed = { ...call, failures: (call.failures ?? 0) + 1 };
    if (error.code === 'unavailable') return this.#backOff(failed, error, isSuspect);
    const changed =
      (error.code === 'formatting' && unformatted(call)) || this.#reroute(call, error);
    if (!changed) return this.#park(failed, error);
    this.parts.pending.update(changed);
    this.parts.wake(changed.place.chatId);
  }

  async #attempt(call: PendingCall): Promise<ChatError | undefined> {
    const { chat, db, pending, sent, closing } = this.parts;
    this.inFlight = call;
    try {
      const messageIds = call.album
        ? await chat.sendAlbum(call.place, call.album)
        : [await makeCall(chat, sent, call)];
      await db.commit(() => {
        for (const id of messageIds) if (id !== undefined) sent.record(call, id);
        pending.delete(call);
      }, closing);
      this.live.countMessage();
      return undefined;
    } catch (error) {
      if (error instanceof ChatError) return error;
      if (error instanceof CannotStore || closing.aborted) throw error;
      // A bug. Left first in line, the call would block the chat for ever, also after a restart.
      return new ChatError('refused', messageOf(error));
    } finally {
      this.inFlight = undefined;
    }
  }

  /** A chat that is up refuses an empty message, so this test shows the owner nothing. */
  #isChatUp(): Promise<boolean> {
    return this.parts.chat.send({ chatId: this.chatId }, { text: toRich('') }).then(
      () => true,
      (error: unknown) => isFault(error, 'refused'),
    );
  }

  /**
   * Waits before the next try, so that an outage keeps the order. A call that fails although the
   * chat is up is parked as soon as a later one gets through.
   */
  async #backOff(call: FailedCall, error: ChatError, isSuspect: boolean): Promise<void> {
    const { pending, log, closing } = this.parts;
    if (call.failures === 3) log.warn(`Sending fails, and is being retried: ${error.message}`);
    pending.update(call);
    const retryAt = Date.now() + backoffMs(call.failures);
    while (isSuspect && Date.now() < retryAt && !closing.aborted) {
      const next = pending.next(this.chatId, call.seq);
      if (!next) await this.#wait(LOOK_AGAIN_MS);
      else if (await this.#attempt(next)) break;
      else return this.#park(call, error);
    }
    await this.#wait(retryAt - Date.now());
  }

  /** From a lost topic to its chat, and from any other place to the owner's private chat. */
  #reroute(call: PendingCall, error: ChatError): PendingCall | undefined {
    const { place, outgoing } = call;
    const { ownerPlace } = this.parts;
    const to = error.code === 'topic-gone' && place.topicId ? { chatId: place.chatId } : ownerPlace;
    if (to.chatId === place.chatId && place.topicId === undefined) return undefined;
    return { ...call, place: to, outgoing: outgoing && { ...outgoing, replyTo: undefined } };
  }

  async #park(call: PendingCall, error: ChatError): Promise<void> {
    const { pending, log, alarm } = this.parts;
    pending.update(call, { parked: true });
    if (call.reported || !(call.outgoing ?? call.album)) return;
    const text = `A message was not delivered. It is kept, and tried again later. ${error.message}`;
    log.warn(text);
    if (await alarm(text)) pending.update({ ...call, reported: true }, { parked: true });
  }

  async #wait(ms: number): Promise<void> {
    await sleep(Math.max(ms, 0), undefined, { signal: this.parts.closing }).catch(() => undefined);
  }
}
