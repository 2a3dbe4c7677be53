import { setTimeout as sleep } from 'node:timers/promises';
import type { Chat, Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { Secrets } from '../home/secrets';
import type { Log } from '../home/log';
import { toRich } from '../text/rich';
import { split } from '../text/split';
import { Buttons } from './buttons';
import type { ChatCall } from './chat-call';
import { ChatSender, type SenderParts } from './chat-sender';
import type { LiveMessage } from './live-messages';
import type { Message } from './message';
import { PendingCalls } from './pending-calls';
import { SentMessages, type WhichCards } from './sent-messages';

const CAPTION_LIMIT = 1024;
const ALBUM_LIMIT = 10;
/** A parked call that has failed this often is tried only hourly. */
const HOPELESS_AFTER = 30;
/** How long a shutdown waits for pending calls, and then again for one that is in flight. */
const FLUSH_MS = 1000;

/** Everything for the owner passes through here: stored first, then sent until it has arrived. */
export class Outbox {
  readonly buttons: Buttons;
  readonly sent: SentMessages;
  readonly #parts: SenderParts;
  readonly #secrets: Secrets;
  readonly #senders = new Map<number, ChatSender>();
  readonly #closing = new AbortController();

  constructor(parts: { chat: Chat; db: Database; log: Log; secrets: Secrets; ownerPlace: Place }) {
    this.buttons = new Buttons(parts.db);
    this.sent = new SentMessages(parts.db, parts.chat.id);
    this.#secrets = parts.secrets;
    this.#parts = {
      ...parts,
      pending: new PendingCalls(parts.db),
      sent: this.sent,
      buttons: this.buttons,
      closing: this.#closing.signal,
      alarm: (text) => this.alarm(text),
      wake: (chatId) => this.#sender(chatId).wake(),
    };
  }

  /** Inside a transaction, the message is sent if and only if that transaction commits. */
  post(place: Place, message: Message): void {
    this.#parts.db.transaction(() => {
      if (message.slot && message.movesSlot) {
        this.takeButtons({ slot: message.slot });
        this.sent.vacate(message.slot);
      }
      this.#store(place, message.slot, this.#toCalls(place, message));
      if (message.album) this.#store(place, undefined, this.#toAlbums(place, message));
    });
  }

  /** Tells the owner something that no message asked for. */
  tell(message: Message): void {
    this.post(this.ownerPlace, message);
  }

  /** Tells the owner of trouble with the outbox itself: at once, unstored, and perhaps in vain. */
  async alarm(text: string): Promise<boolean> {
    const { chat, ownerPlace } = this.#parts;
    const sending = chat.send(ownerPlace, { text: toRich(`⚠️ ${this.#secrets.redact(text)}`) });
    return sending.then(
      () => true,
      () => false,
    );
  }

  /** Shows work in progress when the rate allowance permits, until `remove` takes it away. */
  showLive(place: Place, slot: string, render: () => Message, draft?: LiveMessage['draft']): void {
    const sender = this.#sender(place.chatId);
    sender.live.set({
      place,
      slot,
      draft,
      render: () => this.#toCalls(place, { ...render(), slot, silent: true })[0],
    });
    sender.wake();
  }

  /**
   * Sends no more of a live draft until the next `showLive`. Says whether it may still be on the
   * screen, which only a new message can change.
   */
  pauseDraft(place: Place, slot: string): boolean {
    return this.#sender(place.chatId).live.pauseDraft(slot);
  }

  remove(place: Place, slot: string): void {
    this.#parts.db.transaction(() => this.#store(place, slot, []));
  }

  /** Runs `post` in one transaction. On a full disk that is retried in the background, so it never throws. */
  whenThereIsRoom(post: () => void, then?: () => void): void {
    const { db, log, closing } = this.#parts;
    db.commit(post, closing)
      .then(then)
      .catch((error: unknown) => closing.aborted || log.error(error));
  }

  /** Takes the buttons off cards that have arrived, once what they offered is decided. */
  takeButtons(cards: WhichCards): void {
    this.#parts.db.transaction(() => {
      for (const { chatId, messageId } of this.sent.takeButtons(cards)) {
        const place = { chatId };
        this.#store(place, undefined, [{ place, piece: 0, buttonsOf: messageId }]);
      }
    });
  }

  /** Sends what is pending, and tries parked calls again: with `hopeless`, however often they failed. */
  resume({ hopeless = false } = {}): void {
    this.#parts.pending.unpark(hopeless ? undefined : HOPELESS_AFTER);
    for (const chatId of this.#parts.pending.chats()) this.#parts.wake(chatId);
  }

  get ownerPlace(): Place {
    return this.#parts.ownerPlace;
  }

  get busy(): boolean {
    return [...this.#senders.values()].some((sender) => sender.busy);
  }

  get undelivered(): number {
    return this.#parts.pending.countParked();
  }

  prune(before: number): void {
    for (const table of [this.buttons, this.sent, this.#parts.pending]) table.prune(before);
  }

  /** Waits for the answer to a call in flight, or its message would be sent again after a restart. */
  async close(): Promise<void> {
    await this.#settle();
    this.#closing.abort();
    await this.#settle();
  }

  async #settle(): Promise<void> {
    const deadline = Date.now() + FLUSH_MS;
    while (this.busy && Date.now() < deadline) await sleep(10);
  }

  /** What a slot held is replaced: its unsent calls are dropped, and pieces left over are removed. */
  #store(place: Place, slot: string | undefined, calls: ChatCall[]): void {
    const sender = this.#sender(place.chatId);
    const removals: ChatCall[] = [];
    if (slot) {
      this.#parts.pending.deleteSlot(slot);
      const pieces = new Set(this.sent.inSlot(place.chatId, slot).map(({ piece }) => piece));
      if (sender.live.drop(slot)) pieces.add(0);
      if (sender.inFlight?.slot === slot) pieces.add(sender.inFlight.piece);
      for (const piece of pieces) if (piece >= calls.length) removals.push({ place, slot, piece });
    }
    for (const call of [...calls, ...removals]) this.#parts.pending.add(call);
    sender.wake();
  }

  /** Cuts a message into pieces. The first notifies and is the reply; the last has the buttons and the file. */
  #toCalls(
    place: Place,
    { text, buttons, file, about, slot, replyTo, silent }: Message,
  ): ChatCall[] {
    const pieces = split(this.#secrets.redactRich(toRich(text)), file && CAPTION_LIMIT);
    if (file && !pieces.length) pieces.push(toRich(''));
    const keyboard = buttons
      ?.filter((row) => row.length)
      .map((row) =>
        row.map((one) => this.buttons.register({ ...one, label: this.#secrets.redact(one.label) })),
      );
    const attached = file && { name: file.name, bytes: this.#secrets.redactBytes(file.bytes) };
    return pieces.map((text, piece) => ({
      place,
      slot,
      piece,
      about,
      outgoing: {
        text,
        silent: silent === true || piece > 0,
        ...(piece === 0 && { replyTo }),
        ...(piece === pieces.length - 1 && { keyboard, file: attached }),
      },
    }));
  }

  /** The bytes stay as they are: pixels hold no text to find, and a chance match would ruin them. */
  #toAlbums(place: Place, { album = [], about }: Message): ChatCall[] {
    const photos = album.map((one) => ({ ...one, caption: this.#secrets.redact(one.caption) }));
    const calls: ChatCall[] = [];
    while (photos.length > 0) {
      calls.push({ place, piece: 0, about, album: photos.splice(0, ALBUM_LIMIT) });
    }
    return calls;
  }

  #sender(chatId: number): ChatSender {
    const sender = this.#senders.get(chatId) ?? new ChatSender(this.#parts, chatId);
    this.#senders.set(chatId, sender);
    return sender;
  }
}
