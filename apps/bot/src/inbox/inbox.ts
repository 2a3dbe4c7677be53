import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Incoming, Update } from '../chat/chat';
import type { Database } from '../home/database';
import { Edits } from './edits';
import { gather, patience, type Waiting } from './gather';

/** One thing that the owner did: a press, an edit, or a message in all its pieces. */
export interface Delivery {
  /** The same when a crash has it handled again. */
  key: string;
  pieces: [Incoming, ...Incoming[]];
}

/** Acts on a delivery. What it resolves to is stored in one transaction with its being handled. */
export type Handle = (delivery: Delivery) => Promise<() => void>;

type Row = Waiting & { seq: number; updateId: number };

/** How long the first poll may take to bring the rest of a message that a restart cut in two. */
const FIRST_POLL_MS = 3000;

interface Parts {
  db: Database;
  bot: string;
  ownerId: number;
  handle: Handle;
  /** Hears of a delivery that could not be handled, and is passed over. */
  onFailure: (delivery: Delivery, error: unknown) => void;
  /** Whether a text is a command that takes no further text. */
  isCommand: (text: string) => boolean;
}

/** The one entrance: drops strangers and duplicates, stores the rest, and hands it on in order. */
export class Inbox {
  #round: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  readonly #openedAt = performance.now();
  #hasHeard = false;
  readonly #closing = new AbortController();

  readonly #edits: Edits;

  constructor(private readonly parts: Parts) {
    this.#edits = new Edits(parts.db, parts.bot);
  }

  readonly store = (updates: Update[]): void => {
    const { db, bot, ownerId } = this.parts;
    db.transaction(() => {
      for (const { id, incoming } of updates) {
        if (incoming.senderId !== ownerId || !this.#edits.isNews(incoming)) continue;
        db.run(
          'INSERT OR IGNORE INTO inbox (bot, update_id, received_at, incoming) VALUES (?, ?, ?, ?)',
          bot,
          id,
          Date.now(),
          JSON.stringify(incoming),
        );
      }
    });
    this.#hasHeard = true;
    this.wake();
  };

  wake(): void {
    this.#round ??= Promise.resolve().then(() => this.#handleAll());
  }

  get busy(): boolean {
    return this.#round !== undefined || this.#timer !== undefined;
  }

  prune(before: number): void {
    const sql = 'DELETE FROM inbox WHERE incoming IS NULL AND received_at < ?';
    this.parts.db.run(sql, before);
    this.#edits.prune(before);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#timer);
    await Promise.allSettled([this.#round]);
  }

  async #handleAll(): Promise<void> {
    const { isCommand } = this.parts;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    while (!this.#closing.signal.aborted) {
      const waiting = this.#waiting();
      const [first] = waiting;
      if (!first) break;
      const gathered = gather(waiting, Date.now(), isCommand);
      const waitMs = 'waitMs' in gathered ? gathered.waitMs : this.#firstPollMs(waiting, gathered);
      if ('waitMs' in gathered || waitMs > 0) {
        this.#timer = setTimeout(() => this.wake(), waitMs);
        break;
      }
      await this.#handle(first, waiting.slice(1, gathered.count));
      // A long backlog must not keep signals and answers waiting.
      await nextTurn();
    }
    this.#round = undefined;
  }

  /** The rest of the last message from before a restart may still be with the chat service. */
  #firstPollMs(waiting: Row[], { count }: { count: number }): number {
    const last = waiting.at(-1);
    if (this.#hasHeard || count < waiting.length || !last || !patience(last.incoming)) return 0;
    return this.#openedAt + FIRST_POLL_MS - performance.now();
  }

  async #handle(first: Row, rest: Row[]): Promise<void> {
    const { db, bot, handle, onFailure } = this.parts;
    const { signal } = this.#closing;
    const delivery: Delivery = {
      key: `${bot}:${first.updateId}:${first.receivedAt}`,
      pieces: [first.incoming, ...rest.map(({ incoming }) => incoming)],
    };
    const finish = (conclude: () => void) =>
      db.commit(() => {
        conclude();
        for (const { seq } of [first, ...rest]) {
          db.run('UPDATE inbox SET incoming = NULL WHERE seq = ?', seq);
        }
      }, signal);
    try {
      await finish(await db.insist(() => handle(delivery), signal));
    } catch (error) {
      // Left in place, it would fail again at every start, with all others waiting behind it.
      if (!signal.aborted) await finish(() => onFailure(delivery, error));
    }
  }

  #waiting(): Row[] {
    return this.parts.db
      .all<{ seq: number; updateId: number; receivedAt: number; incoming: string }>(
        `SELECT seq, update_id AS updateId, received_at AS receivedAt, incoming
         FROM inbox INDEXED BY inbox_waiting
         WHERE incoming IS NOT NULL AND bot = ? ORDER BY seq LIMIT 300`,
        this.parts.bot,
      )
      .map((row) => ({ ...row, incoming: JSON.parse(row.incoming) as Incoming }));
  }
}
