import type { LogPage, LogRecord, WorkerEntry } from '@citadel/jsonl-logger';
import { messageOf } from '@citadel/plain-text';
import { apiUrl, getJson } from './request';
import { stream } from './stream';

/** A page that is left open for weeks keeps no more than this. The rest loads again on scroll. */
const MOST_KEPT = 4000;

type FeedRecord = LogRecord<WorkerEntry> & { cursor?: string };

export interface FeedState {
  records: FeedRecord[];
  history: 'loading' | 'more' | 'complete' | 'failed';
  error?: string;
}

/** One log category: its history, page by page, joined to the stream with no gap and no duplicate. */
export class Feed {
  state: FeedState = { records: [], history: 'loading' };
  readonly #seenIds = new Set<string>();
  #older?: string;
  #arrived: FeedRecord[] = [];
  #notify?: () => void;

  constructor(
    private readonly project: { id: string; name: string },
    private readonly category: string,
  ) {}

  readonly subscribe = (notify: () => void) => {
    this.#notify = notify;
    const { cursor, stop } = stream.follow(this.project, (event, cursor) => {
      if (event.category !== this.category) return;
      // A burst, such as that after a reconnect, is drawn at once.
      if (this.#arrived.push({ ...event, cursor }) === 1) setTimeout(() => this.#append());
    });
    this.#older = cursor;
    void this.#load();
    return stop;
  };

  readonly loadOlder = (): void => {
    if (this.state.history === 'more' || this.state.history === 'failed') void this.#load();
  };

  retry(): void {
    if (this.state.history === 'failed') void this.#load();
  }

  /** Forgets the older half of a feed that has grown too long. */
  readonly trim = (): void => {
    const { records, history } = this.state;
    const cut = records.length - MOST_KEPT / 2;
    const older = records[cut - 1]?.cursor;
    if (records.length <= MOST_KEPT || history === 'loading' || !older) return;
    for (const { id } of records.slice(0, cut)) this.#seenIds.delete(id);
    this.#older = older;
    this.#set({ records: records.slice(cut), history: 'more' });
  };

  async #load(): Promise<void> {
    this.#set({ history: 'loading', error: undefined });
    const url = apiUrl(this.project.name, 'logs', this.category);
    try {
      const page = await getJson<LogPage<WorkerEntry>>(
        this.#older ? `${url}?before=${this.#older}` : url,
      );
      this.#older = page.older;
      const records = [...this.#unseen(page.records), ...this.state.records];
      this.#set({ records, history: page.older ? 'more' : 'complete' });
    } catch (error) {
      this.#set({ history: 'failed', error: messageOf(error) });
    }
  }

  #append(): void {
    this.#set({ records: [...this.state.records, ...this.#unseen(this.#arrived)] });
    this.#arrived = [];
  }

  #unseen(records: FeedRecord[]): FeedRecord[] {
    return records.filter(({ id }) => !this.#seenIds.has(id) && this.#seenIds.add(id));
  }

  #set(change: Partial<FeedState>): void {
    this.state = { ...this.state, ...change };
    this.#notify?.();
  }
}
