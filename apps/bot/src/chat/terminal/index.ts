import { rewrite } from '../../text/rewrite';
import { code, italic, lines, rich, type Rich } from '../../text/rich';
import type { Chat, Incoming, Outgoing, Photo, Place, Update } from '../chat';
import { ChatError } from '../chat-error';
import { Choices } from './choices';
import { menu, paint } from './paint';
import { saveFile } from './save-file';
import { Screen } from './screen';
import { hasColour, type Input, type Output } from './streams';

/** The sender id and the chat id of everything typed. */
export const TERMINAL_OWNER = 1;

const FROM_OWNER = { place: { chatId: TERMINAL_OWNER }, senderId: TERMINAL_OWNER };
const REMEMBERED_MESSAGES = 200;
/** The words that also end Claude Code. */
const QUIT = /^\s*\/(exit|quit)\s*$/i;

export interface TerminalOptions {
  input: Input;
  output: Output;
  /** Ctrl-C at the prompt. With piped input or output, the process gets SIGINT instead. */
  onInterrupt: () => void;
}

export interface Terminal extends Chat {
  /** Runs `write`, which prints whole lines of its own, with the prompt out of its way. */
  aside: (write: () => void) => void;
}

/** The chat in a terminal, or on a pair of pipes. */
export function createTerminalChat(options: TerminalOptions): Terminal {
  return new TerminalChat(options);
}

let lastId = 0;

/** Microseconds on the clock, so that ids rise across restarts with nothing stored. */
function nextId(): number {
  lastId = Math.max(lastId + 1, Date.now() * 1000);
  return lastId;
}

/** If a message only grew since it was printed, its heading and the new part. Otherwise all of it. */
function addedPart(text: Rich, printed = ''): Rich {
  const headingEnd = printed.indexOf('\n');
  if (headingEnd < 0 || !`${text.text}\n\n`.startsWith(`${printed}\n\n`)) return text;
  const end = Math.min(printed.length + 1, text.text.length);
  return rewrite(text, [{ start: headingEnd, end, text: '' }]);
}

class TerminalChat implements Terminal {
  readonly id = 'terminal';
  readonly username = undefined;
  readonly unmetered = true;
  readonly showsLog = true;
  readonly #options: TerminalOptions;
  readonly #screen: Screen;
  readonly #choices = new Choices();
  /** The text last shown of each recent message. */
  readonly #shown = new Map<number, string>();
  /** The message whose button was just pressed, and whose next edit the owner waits for. */
  #pressed: number | undefined;
  #stopReading: (() => void) | undefined;

  constructor(options: TerminalOptions) {
    this.#options = options;
    this.#screen = new Screen(options.input, options.output);
    // The reader has gone, as in `citadel start | head`.
    options.output.on('error', () => this.#stopReading?.());
  }

  async listen(store: (updates: Update[]) => void, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.#options.input.readableEnded) return;
    const stop = () => this.#stopReading?.();
    signal.addEventListener('abort', stop);
    try {
      await new Promise<void>((resolve, reject: (error: Error) => void) => {
        const onText = (text: string) => {
          if (QUIT.test(text)) {
            resolve();
            return;
          }
          const id = nextId();
          const incoming = this.#interpret(text, id);
          try {
            if (incoming) store([{ id, incoming }]);
          } catch (error) {
            reject(error as Error);
          }
        };
        this.#stopReading = this.#screen.read(onText, this.#options.onInterrupt, resolve);
      });
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
    }
  }

  async send(place: Place, message: Outgoing): Promise<number> {
    const { text, keyboard, file, live } = message;
    const saved = file && rich`📎 ${code(await saveFile(file.name, file.bytes))}`;
    const id = nextId();
    if (live) await this.edit(place, id, message);
    else {
      this.#screen.showDraft('');
      this.#show(id, lines(text, saved), menu(this.#choices.offer(id, keyboard)));
    }
    return id;
  }

  async sendAlbum(place: Place, photos: Photo[]): Promise<number[]> {
    const ids = [];
    for (const { caption, ...file } of photos) {
      ids.push(await this.send(place, { text: rich`${caption}`, file }));
    }
    return ids;
  }

  edit(_place: Place, id: number, { text, keyboard, silent, live }: Outgoing): Promise<void> {
    const countBefore = this.#choices.count;
    const choices = menu(this.#choices.offer(id, keyboard));
    const offersMore = this.#choices.count > countBefore;
    const isWorthPrinting = (!silent || this.#pressed === id) && this.#shown.get(id) !== text.text;
    if (this.#pressed === id) this.#pressed = undefined;
    if (live && this.#screen.hasPrompt)
      this.#screen.showLive(id, this.#paint(lines(text, choices)));
    else if (offersMore || isWorthPrinting || this.#screen.canRedraw(id))
      this.#show(id, text, choices);
    return Promise.resolve();
  }

  /** A pipe shows no draft, but gives true too: on false, the outbox would send a flood of edits. */
  draft(_place: Place, _draftId: number, text: Rich): Promise<boolean> {
    this.#screen.showDraft(this.#paint(text));
    return Promise.resolve(true);
  }

  takeButtons(_place: Place, id: number): Promise<void> {
    this.#choices.offer(id, []);
    return Promise.resolve();
  }

  remove(_place: Place, id: number): Promise<void> {
    this.#choices.offer(id, []);
    this.#screen.erase(id);
    return Promise.resolve();
  }

  download(): Promise<Uint8Array> {
    return Promise.reject(new ChatError('refused', 'The terminal chat takes no attachments.'));
  }

  aside = (write: () => void) => this.#screen.printAbovePrompt(write);
  typing = () => Promise.resolve();
  acknowledge = () => Promise.resolve();
  setMenu = () => Promise.resolve();

  #interpret(text: string, id: number): Incoming | undefined {
    if (!text.trim()) return undefined;
    const choice = this.#choices.pick(text);
    if (choice === 'withdrawn') {
      this.#show(id, italic(`Choice ${text.trim()} is no longer offered.`));
      return undefined;
    }
    if (!choice) {
      const sentAt = Date.now();
      return {
        kind: 'message',
        ...FROM_OWNER,
        messageId: id,
        sentAt,
        text: text.trim(),
        attachments: [],
        whole: true,
      };
    }
    const { messageId, data } = choice;
    this.#pressed = messageId;
    return { kind: 'press', ...FROM_OWNER, pressId: String(id), messageId, data };
  }

  #show(id: number, text: Rich, choices?: Rich): void {
    const unseen = this.#screen.canRedraw(id) ? text : addedPart(text, this.#shown.get(id));
    this.#shown.set(id, text.text);
    const [oldest = id] = this.#shown.keys();
    if (this.#shown.size > REMEMBERED_MESSAGES) this.#shown.delete(oldest);
    this.#screen.show(id, this.#paint(lines(unseen, choices)));
  }

  #paint(text: Rich): string {
    return paint(text, hasColour(this.#options.output));
  }
}
