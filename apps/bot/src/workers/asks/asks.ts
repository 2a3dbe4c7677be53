import { randomUUID } from 'node:crypto';
import type { KeyboardButton, Place } from '../../chat/chat';
import type { Database } from '../../home/database';
import { StoredValue } from '../../home/stored-value';
import { button, type About, type Message } from '../../outbox/message';
import type { Outbox } from '../../outbox/outbox';
import { lines, paragraphs, type Rich } from '../../text/rich';

export interface Ask {
  place: Place;
  about: About;
  /** Names the worker that asks. */
  heading: Rich;
  text: Rich;
  /** Rows of buttons. */
  choices: (Omit<KeyboardButton, 'data'> & { value: string })[][];
  /** A typed message answers it too. */
  takesText?: boolean;
  /** Set if it may have waited so long that the owner's next words are about something else. */
  isStale?: boolean;
  timeoutMs?: number;
  silent?: boolean;
  signal: AbortSignal;
  /** Continues an earlier ask's message. */
  slot?: string;
  /** The line that takes the buttons' place. Without one, the message is left to the next ask. */
  closing: (answer: AskOutcome) => string | undefined;
}

export type AskOutcome =
  { kind: 'chosen' | 'typed'; value: string } | { kind: 'timed-out' | 'withdrawn' };

/** Puts an ask to the owner, under the name of the worker that has it. */
export type AskOwner = (ask: Omit<Ask, 'place' | 'about' | 'heading'>) => Promise<AskOutcome>;

/** Its `id` is also the slot of its card. */
export type OpenAsk = Ask & { id: string; since: number };

const cardText = ({ heading, text }: Ask) => lines(heading, text);

/** The questions that wait for the owner. None is kept through a restart: a parked job asks anew. */
export class Asks {
  readonly #open = new Map<string, OpenAsk & { settle: (answer: AskOutcome) => void }>();

  constructor(private readonly parts: { db: Database; outbox: Outbox }) {}

  ask(ask: Ask): Promise<AskOutcome> {
    const { signal } = ask;
    if (signal.aborted) return Promise.resolve({ kind: 'withdrawn' });
    // An ask that continues a message keeps the buttons of the one before it valid.
    const id = ask.slot ?? randomUUID();

    return new Promise((resolve) => {
      const withdraw = () => settle({ kind: 'withdrawn' });
      const timer = ask.timeoutMs && setTimeout(() => settle({ kind: 'timed-out' }), ask.timeoutMs);
      const settle = (answer: AskOutcome) => {
        clearTimeout(timer);
        signal.removeEventListener('abort', withdraw);
        this.#open.delete(id);
        const closing = ask.closing(answer);
        const card = { slot: id, about: open.about, text: paragraphs(cardText(ask), closing) };
        this.#store(() => {
          if (closing) this.parts.outbox.post(open.place, card);
        });
        resolve(answer);
      };
      signal.addEventListener('abort', withdraw);
      const open = { ...ask, id, about: { ...ask.about, ask: id }, since: Date.now(), settle };
      this.#open.set(id, open);
      this.#show(open, { silent: ask.silent });
    });
  }

  /** Moves an ask's card to the end of the chat at `place`. Says whether it is still waiting. */
  recall(id: string, place: Place): boolean {
    const ask = this.#open.get(id);
    if (ask) this.#show(Object.assign(ask, { place }), { movesSlot: true });
    return ask !== undefined;
  }

  /** Says whether that ask was still waiting for such an answer. */
  answer(id: string, answer: Extract<AskOutcome, { value: string }>): boolean {
    const ask = this.#open.get(id);
    if (!ask || (answer.kind === 'typed' && !ask.takesText)) return false;
    ask.settle(answer);
    return true;
  }

  open(project: string): OpenAsk[] {
    return [...this.#open.values()].filter(({ about }) => about.project === project);
  }

  /** Takes the buttons off the cards that a crash left behind. */
  recover(): void {
    for (const { place, slot, text } of this.#cards().get() ?? []) {
      const closing = 'Citadel restarted, so this is no longer waiting.';
      this.parts.outbox.post(place, { slot, text: paragraphs(text, closing) });
    }
    this.#cards().clear();
  }

  #show(ask: OpenAsk, how: Pick<Message, 'silent' | 'movesSlot'>): void {
    const { id, place, about } = ask;
    const buttons = ask.choices.map((row) =>
      row.map(({ label, value, style }) =>
        button({ dir: about.project }, label, { kind: 'answer', ask: id, value }, style),
      ),
    );
    const card = { slot: id, about, text: cardText(ask), buttons, ...how };
    this.#store(() => {
      if (this.#open.get(id) === ask) this.parts.outbox.post(place, card);
    });
  }

  /** Stores `post` together with the open cards. On a full disk it waits, and its run does not. */
  #store(post: () => void): void {
    this.parts.outbox.whenThereIsRoom(() => {
      const open = [...this.#open.values()];
      this.#cards().set(
        open.map((ask) => ({ place: ask.place, slot: ask.id, text: cardText(ask) })),
      );
      post();
    });
  }

  #cards(): StoredValue<Pick<Ask, 'place' | 'slot' | 'text'>[]> {
    return new StoredValue(this.parts.db, 'asks');
  }
}
