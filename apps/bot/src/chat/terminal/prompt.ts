import { clearScreenDown, createInterface, cursorTo, moveCursor } from 'node:readline';
import type { Interface, Key } from 'node:readline';
import { height } from './fit';
import type { Input, Output } from './streams';

const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';

/** What goes above the line being typed: `permanent` stays, and `redrawn` lasts until the next drawing. */
export interface Frame {
  permanent: string;
  redrawn: string;
}

interface Handlers {
  /** `redrawn` must fit in `rows`, since what scrolls off the top is out of the cursor's reach. */
  frame: (rows: number, columns: number) => Frame;
  /** Called when a line is entered. Gives the text to print above it permanently. */
  finishLast: () => string;
  onText: (text: string) => void;
  onInterrupt: () => void;
  onClose: () => void;
}

/**
 * The line being typed, at the foot of a terminal. What may still change is drawn as part of
 * readline's prompt, so that readline does the work of wrapping, editing and resizing.
 */
export class Prompt {
  readonly #readline: Interface & { prevRows?: number };
  readonly #output: Output;
  readonly #handlers: Handlers;
  /** Lines of a paste, which wait for the Enter that ends it. */
  #pastedLines: string[] = [];
  #pasting = false;

  constructor(input: Input, output: Output, handlers: Handlers) {
    this.#output = output;
    this.#handlers = handlers;
    this.#readline = createInterface({ input, output, terminal: true, prompt: '' });
    const onKey = (_: unknown, { name }: Key) => {
      if (name === 'paste-start' || name === 'paste-end') this.#pasting = name === 'paste-start';
      if (name === 'paste-end' || this.#isCrowded()) this.draw();
    };
    const unmarkPastes = () => output.write(UNMARK_PASTES);
    const start = () => {
      output.write(`${MARK_PASTES}\n`);
      this.draw();
    };
    input.on('keypress', onKey);
    process.once('exit', unmarkPastes);
    this.#readline
      .on('line', (line) => this.#enter(line))
      .on('SIGINT', () => this.#interrupt())
      .on('SIGCONT', start)
      .on('close', () => {
        input.off('keypress', onKey);
        process.off('exit', unmarkPastes);
        this.#erase(this.#readline.getCursorPos().rows);
        unmarkPastes();
        this.#readline.setPrompt('');
        this.#pastedLines = [];
        handlers.onClose();
      });
    start();
  }

  /** Prints `permanent`, and draws the rest again below it. */
  draw(permanent = ''): void {
    this.#erase(this.#readline.getCursorPos().rows);
    this.#redraw(permanent);
  }

  /** Prints `permanent`, lets `write` print below it, and draws the rest again. */
  printAbove(permanent: string, write: () => void): void {
    this.#erase(this.#readline.getCursorPos().rows);
    this.#output.write(permanent);
    write();
    this.#redraw('');
  }

  close(): void {
    this.#readline.close();
  }

  #erase(rowsAbove: number): void {
    moveCursor(this.#output, 0, -rowsAbove);
    cursorTo(this.#output, 0);
    clearScreenDown(this.#output);
  }

  /** Whether the line being typed is about to push the redrawn text off the screen. */
  #isCrowded(): boolean {
    if (!this.#readline.getPrompt().includes('\n')) return false;
    return this.#readline.getCursorPos().rows >= this.#rows - 2;
  }

  /** The top row stays out of use: tmux copies the screen to its history on an erase from there. */
  get #rows(): number {
    return (this.#output.rows || 24) - 2;
  }

  #redraw(earlier: string): void {
    const columns = this.#output.columns || 80;
    const room = this.#rows - height(`> ${this.#readline.line}`, columns) - 1;
    const { permanent, redrawn } = this.#handlers.frame(room, columns);
    this.#output.write(earlier + permanent);
    // Otherwise readline would erase its earlier rows, which now hold the permanent text.
    this.#readline.prevRows = 0;
    this.#readline.setPrompt(redrawn + (this.#pastedLines.length > 0 ? '… ' : '> '));
    this.#readline.prompt(true);
  }

  #enter(line: string): void {
    const prompt = this.#readline.getPrompt();
    this.#readline.setPrompt(prompt + line);
    this.#erase(this.#readline.getCursorPos().rows + 1);
    this.#pastedLines.push(line);
    this.#redraw(`${this.#handlers.finishLast()}${prompt.slice(-2)}${line}\n`);
    // A terminal that does not mark a paste still delivers its lines in one go.
    if (!this.#pasting) setImmediate(() => this.#submit());
  }

  #submit(): void {
    if (this.#pastedLines.length === 0 || this.#pasting || this.#readline.line) return;
    const text = this.#pastedLines.splice(0).join('\n');
    this.draw(text.trim() ? '\n' : '');
    this.#handlers.onText(text);
  }

  /** Ctrl-C drops a paste that has not been sent. With no such paste, it is passed on. */
  #interrupt(): void {
    this.#pasting = false;
    if (this.#pastedLines.length === 0) {
      this.#handlers.onInterrupt();
      return;
    }
    this.#pastedLines = [];
    this.#readline.write(null, { ctrl: true, name: 'e' });
    this.#readline.write(null, { ctrl: true, name: 'u' });
    this.draw('Not sent.\n\n');
  }
}
