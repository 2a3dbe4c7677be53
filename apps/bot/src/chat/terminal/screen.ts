import { createInterface } from 'node:readline';
import { height, lastRows } from './fit';
import { Prompt, type Frame } from './prompt';
import { isInteractive, type Input, type Output } from './streams';

/** A draft expires, as in Telegram, so that one whose run has died does not stay. */
const DRAFT_MS = 30_000;

/** Shows messages and reads lines. At a prompt, the last message and work in progress can change. */
export class Screen {
  readonly #input: Input;
  readonly #output: Output;
  #prompt: Prompt | undefined;
  #last: { id: number; text: string } | undefined;
  #draft = '';
  readonly #live = new Map<number, string>();
  #expiry: NodeJS.Timeout | undefined;

  constructor(input: Input, output: Output) {
    this.#input = input;
    this.#output = output;
  }

  /** Reads until the input ends, or the returned function is called. */
  read(onText: (text: string) => void, onInterrupt: () => void, onEnd: () => void): () => void {
    if (!isInteractive(this.#input, this.#output)) {
      const lines = createInterface({ input: this.#input, terminal: false, crlfDelay: Infinity });
      lines.on('line', onText).on('close', onEnd);
      lines.on('error', () => lines.close());
      return () => lines.close();
    }
    this.#prompt = new Prompt(this.#input, this.#output, {
      frame: (rows, columns) => this.#frame(rows, columns),
      finishLast: () => this.#finishLast(),
      onText,
      onInterrupt,
      onClose: () => {
        this.#prompt = undefined;
        this.#output.write(this.#finishLast());
        onEnd();
      },
    });
    return () => this.#prompt?.close();
  }

  get hasPrompt(): boolean {
    return this.#prompt !== undefined;
  }

  printAbovePrompt(write: () => void): void {
    if (this.#prompt) this.#prompt.printAbove(this.#finishLast(), write);
    else write();
  }

  /** Keeps a message just above the prompt until it is erased, so that it leaves no trace. */
  showLive(id: number, text: string): void {
    this.#live.set(id, text);
    this.#prompt?.draw();
  }

  /** Whether a message can still be redrawn or erased. */
  canRedraw(id: number): boolean {
    return this.#last?.id === id;
  }

  /** Shows a message below the others, or in its own place if it can still be redrawn. */
  show(id: number, text: string): void {
    const earlier = this.canRedraw(id) ? '' : this.#finishLast();
    this.#last = { id, text: `${text}\n\n` };
    if (this.#prompt) this.#prompt.draw(earlier);
    else this.#output.write(this.#finishLast());
  }

  erase(id: number): void {
    if (this.canRedraw(id)) this.#last = undefined;
    else if (!this.#live.delete(id)) return;
    this.#prompt?.draw();
  }

  /** Shows an unfinished answer below the messages. An empty text clears it. */
  showDraft(text: string): void {
    clearTimeout(this.#expiry);
    if (!this.#prompt || (!text && !this.#draft)) return;
    this.#draft = text;
    if (text) this.#expiry = setTimeout(() => this.showDraft(''), DRAFT_MS).unref();
    this.#prompt.draw();
  }

  /** A short message stays in view above a long draft, and progress below it. */
  #frame(rows: number, columns: number): Frame {
    const lastHeight = () => height(this.#last?.text ?? '', columns);
    const work = [this.#draft, ...this.#live.values()].filter(Boolean).join('\n\n');
    const permanent = lastHeight() > (work ? rows * 0.6 : rows) ? this.#finishLast() : '';
    const draft = lastRows(work, rows - lastHeight(), columns);
    return { permanent, redrawn: `${this.#last?.text ?? ''}${draft && `${draft}\n\n`}` };
  }

  /** Gives the last message for printing permanently. From then on it cannot be redrawn. */
  #finishLast(): string {
    const text = this.#last?.text ?? '';
    this.#last = undefined;
    return text;
  }
}
