import { setTimeout as sleep } from 'node:timers/promises';
import type { Chat, Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { Secrets } from '../home/secrets';
import type { Log } from '../home/log';
import { toRich } from '../text/rich';
import { split } from '../text/split';
import { Buttons } from './buttons';
import { Courier } from './courier';
import { Letters, type Letter } from './letters';
import type { Message } from './message';
import type { Post } from './post';
import { Sent, type Cards } from './sent';

const CAPTION_LIMIT = 1024;
/** A parked letter that has failed this often is tried only hourly. */
const HOPELESS_AFTER = 30;
/** At shutdown: for what waits to be sent, and then again for what is on its way. */
const FLUSH_MS = 1000;

/** Everything for the owner passes through here: stored first, then sent until it has arrived. */
export class Outbox {
  readonly buttons: Buttons;
  readonly sent: Sent;
  readonly #post: Post;
  readonly #secrets: Secrets;
  readonly #couriers = new Map<number, Courier>();
  readonly #closing = new AbortController();

  constructor(parts: { chat: Chat; db: Database; log: Log; secrets: Secrets; ownerPlace: Place }) {
    this.buttons = new Buttons(parts.db);
    this.sent = new Sent(parts.db, parts.chat.id);
    this.#secrets = parts.secrets;
    this.#post = {
      ...parts,
      letters: new Letters(parts.db),
      sent: this.sent,
      closing: this.#closing.signal,
      alarm: (text) => this.alarm(text),
      wake: (chatId) => this.#courier(chatId).wake(),
    };
  }

  /** Inside a transaction, the message is sent if and only if that transaction commits. */
  post(place: Place, message: Message): void {
    this.#post.db.transaction(() => this.#store(place, message.slot, this.#cut(place, message)));
  }

  /** Tells the owner something that no message asked for. */
  tell(message: Message): void {
    this.post(this.ownerPlace, message);
  }

  /** Tells the owner of trouble with the outbox itself: at once, unstored, and perhaps in vain. */
  async alarm(text: string): Promise<boolean> {
    const { chat, ownerPlace } = this.#post;
    const sending = chat.send(ownerPlace, { text: toRich(`⚠️ ${this.#secrets.redact(text)}`) });
    return sending.then(
      () => true,
      () => false,
    );
  }

  /** Shows work in progress when the rate allowance permits, until `remove` takes it away. */
  glimpse(place: Place, slot: string, render: () => Message, { draft = false } = {}): void {
    const courier = this.#courier(place.chatId);
    courier.glimpses.set({
      place,
      slot,
      draft,
      render: () => this.#cut(place, { ...render(), slot, silent: true })[0],
    });
    courier.wake();
  }

  remove(place: Place, slot: string): void {
    this.#post.db.transaction(() => this.#store(place, slot, []));
  }

  /** Posts in one transaction, and never throws: on a full disk it waits, and its caller does not. */
  whenThereIsRoom(post: () => void, then?: () => void): void {
    const { db, log, closing } = this.#post;
    db.commit(post, closing)
      .then(then)
      .catch((error: unknown) => closing.aborted || log.error(error));
  }

  /** Takes the buttons off cards that have arrived, once what they offered is decided. */
  takeButtons(cards: Cards): void {
    this.#post.db.transaction(() => {
      for (const { chatId, messageId } of this.sent.takeButtons(cards)) {
        const place = { chatId };
        this.#store(place, undefined, [{ place, piece: 0, buttonsOf: messageId }]);
      }
    });
  }

  /** Sends what is waiting, and gives what could not be delivered another try. */
  resume({ hopeless = false } = {}): void {
    this.#post.letters.unpark(hopeless ? undefined : HOPELESS_AFTER);
    for (const chatId of this.#post.letters.chats()) this.#post.wake(chatId);
  }

  get ownerPlace(): Place {
    return this.#post.ownerPlace;
  }

  get busy(): boolean {
    return [...this.#couriers.values()].some((courier) => courier.busy);
  }

  get undelivered(): number {
    return this.#post.letters.countParked();
  }

  prune(before: number): void {
    for (const table of [this.buttons, this.sent, this.#post.letters]) table.prune(before);
  }

  /** A call under way gets time to be acknowledged, or its message would be sent again. */
  async close(): Promise<void> {
    await this.#settle();
    this.#closing.abort();
    await this.#settle();
  }

  async #settle(): Promise<void> {
    const deadline = Date.now() + FLUSH_MS;
    while (this.busy && Date.now() < deadline) await sleep(10);
  }

  #store(place: Place, slot: string | undefined, letters: Letter[]): void {
    const courier = this.#courier(place.chatId);
    const surplus: Letter[] = [];
    if (slot) {
      this.#post.letters.deleteSlot(slot);
      const pieces = new Set(this.sent.inSlot(place.chatId, slot).map(({ piece }) => piece));
      if (courier.glimpses.drop(slot)) pieces.add(0);
      if (courier.carrying?.slot === slot) pieces.add(courier.carrying.piece);
      for (const piece of pieces) if (piece >= letters.length) surplus.push({ place, slot, piece });
    }
    for (const letter of [...letters, ...surplus]) this.#post.letters.add(letter);
    courier.wake();
  }

  /** The first piece rings and answers the owner's message, and the last carries the buttons and the file. */
  #cut(place: Place, { text, buttons, file, about, slot, replyTo, silent }: Message): Letter[] {
    const pieces = split(this.#secrets.redactRich(toRich(text)), file && CAPTION_LIMIT);
    if (file && !pieces.length) pieces.push(toRich(''));
    const keyboard = buttons
      ?.filter((row) => row.length)
      .map((row) =>
        row.map((one) => this.buttons.draw({ ...one, label: this.#secrets.redact(one.label) })),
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

  #courier(chatId: number): Courier {
    const courier = this.#couriers.get(chatId) ?? new Courier(this.#post, chatId);
    this.#couriers.set(chatId, courier);
    return courier;
  }
}
