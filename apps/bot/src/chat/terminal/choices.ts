import type { KeyboardButton } from '../chat';

/** A button, as the terminal offers it. */
export interface Choice extends KeyboardButton {
  number: number;
  messageId: number;
}

/** Numbers buttons. No number is given twice, so an old card cannot press a newer one's button. */
export class Choices {
  readonly #byMessage = new Map<number, Choice[]>();
  #count = 0;

  /** The highest number given so far. */
  get count(): number {
    return this.#count;
  }

  /** Sets a message's buttons. One that is unchanged keeps its number. */
  offer(messageId: number, keyboard: KeyboardButton[][] = []): Choice[][] {
    const earlier = this.#byMessage.get(messageId) ?? [];
    const rows = keyboard.map((row) =>
      row.map(
        (button) =>
          earlier.find(({ data, label }) => data === button.data && label === button.label) ?? {
            ...button,
            messageId,
            number: ++this.#count,
          },
      ),
    );
    if (rows.length > 0) this.#byMessage.set(messageId, rows.flat());
    else this.#byMessage.delete(messageId);
    return rows;
  }

  /** What a typed text picks. A number that was never given is only text, such as an answer. */
  pick(text: string): Choice | 'withdrawn' | undefined {
    const number = /^\s*[1-9]\d*\s*$/.test(text) ? Number(text) : Infinity;
    if (number > this.#count) return undefined;
    return [...this.#byMessage.values()].flat().find((it) => it.number === number) ?? 'withdrawn';
  }
}
