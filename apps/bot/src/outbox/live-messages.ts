import { randomInt } from 'node:crypto';
import type { Chat, Outgoing, Place } from '../chat/chat';
import { ChatError } from '../chat/chat-error';
import type { Database } from '../home/database';
import type { Buttons } from './buttons';
import { makeCall, type ChatCall } from './chat-call';
import type { Action } from './message';
import { Pace, RATES } from './pace';
import type { SentMessages } from './sent-messages';

/** Shows work in progress. Only its latest state matters, so it is never stored or retried. */
export interface LiveMessage {
  place: Place;
  slot: string;
  /** Set to show it as a draft where the chat has those. `stop` is what its Stop button does. */
  draft?: { stop: Action };
  /** Called when its turn comes, so that it shows the state of that moment. */
  render(): ChatCall | undefined;
}

export interface LiveParts {
  chat: Chat;
  db: Database;
  sent: SentMessages;
  buttons: Buttons;
  closing: AbortSignal;
}

/** How a slot is shown: as a draft if it has an id for one, else as a message that is edited. */
interface Display {
  topicId: number | undefined;
  draftId: number | undefined;
  /** Nothing has been shown yet. */
  first: boolean;
}

/** One chat's live messages, shown with the rate allowance that stored messages leave over. */
export class LiveMessages {
  /** By slot: those whose latest state has not been shown yet. */
  readonly #changed = new Map<string, LiveMessage>();
  readonly #displays = new Map<string, Display>();
  readonly #draftPace: Pace;
  readonly #messagePace: Pace;

  constructor(
    private readonly parts: LiveParts,
    chatId: number,
  ) {
    const { unmetered } = parts.chat;
    const messageRate = chatId < 0 ? RATES.group : RATES.private;
    this.#draftPace = new Pace(unmetered ? RATES.unmetered : RATES.draft);
    this.#messagePace = new Pace(unmetered ? RATES.unmetered : messageRate);
  }

  /** A rate limit that a live message ran into holds for stored messages too. */
  get blockedUntil(): number {
    return this.#messagePace.blockedUntil;
  }

  set(message: LiveMessage): void {
    const { slot, place, draft } = message;
    this.#changed.set(slot, message);
    if (this.#displays.has(slot)) return;
    // A topic shows one draft at a time. A second answer streams as a message beside it.
    const taken = [...this.#displays.values()].some(
      ({ topicId, draftId }) => draftId !== undefined && topicId === place.topicId,
    );
    const draftId = draft && !taken ? randomInt(1, 2 ** 31) : undefined;
    this.#displays.set(slot, { topicId: place.topicId, draftId, first: true });
  }

  /** Forgets a slot, and says whether it may have left a message in the chat. */
  drop(slot: string): boolean {
    const display = this.#displays.get(slot);
    this.#changed.delete(slot);
    this.#displays.delete(slot);
    return display !== undefined && display.draftId === undefined;
  }

  /** Cancels a draft's next state, and says whether an earlier one may still be on the screen. */
  pauseDraft(slot: string): boolean {
    const display = this.#displays.get(slot);
    if (display?.draftId === undefined) return false;
    this.#changed.delete(slot);
    return !display.first;
  }

  /** Notes that a stored message has just used the chat's allowance. */
  countMessage(): void {
    this.#messagePace.spend(Date.now());
  }

  /** The one that may go out first, and when. Those that are due together take turns. */
  next(): { message: LiveMessage; at: number } | undefined {
    return [...this.#changed.values()]
      .map((message) => {
        const display = this.#displays.get(message.slot) as Display;
        return { message, at: this.#paceOf(display).freeAt(display) };
      })
      .sort((a, b) => a.at - b.at)[0];
  }

  /** Only a rate limit earns another try. After any other failure, the next state takes its place. */
  async show(message: LiveMessage): Promise<void> {
    const { slot, place } = message;
    const display = this.#displays.get(slot);
    this.#changed.delete(slot);
    const call = message.render();
    if (!display || !call?.outgoing) return;
    const pace = this.#paceOf(display);
    const tryAgain = () => {
      if (this.#displays.has(slot) && !this.#changed.has(slot)) this.#changed.set(slot, message);
    };
    if (display.first && display.draftId !== undefined && message.draft) {
      this.parts.buttons.registerStop(display.draftId, message.draft.stop);
    }
    display.first = false;
    try {
      if (display.draftId === undefined) await this.#showAsMessage(call, call.outgoing);
      else if (!(await this.parts.chat.draft(place, display.draftId, call.outgoing.text))) {
        Object.assign(display, { draftId: undefined, first: true });
        tryAgain();
      }
    } catch (error) {
      if (!(error instanceof ChatError)) throw error;
      if (!error.retryAfterMs) return;
      pace.blockedUntil = Date.now() + error.retryAfterMs;
      tryAgain();
    } finally {
      pace.spend(Date.now());
    }
  }

  async #showAsMessage(call: ChatCall, outgoing: Outgoing): Promise<void> {
    const { chat, db, sent, closing } = this.parts;
    const messageId = await makeCall(chat, sent, {
      ...call,
      outgoing: { ...outgoing, live: true },
    });
    // Without this record, each change would be sent as a new message, and none removed.
    if (messageId !== undefined) await db.commit(() => sent.record(call, messageId), closing);
  }

  #paceOf({ draftId }: Display): Pace {
    return draftId === undefined ? this.#messagePace : this.#draftPace;
  }
}
