import { useSyncExternalStore } from 'react';
import type { EntryEvent, OpenWait, Overview } from '../../api';
import { decodeStreamId } from '../../stream-id';

const RETRY_MS = 1000;
/** The server pings well within this. A phone that has slept often reports no error. */
const SILENCE_MS = 40_000;
/** A browser allows six connections to a host, so a hidden tab holds none and only looks in. */
const HIDDEN_MS = 10_000;

export interface StreamState {
  /** `locked` means that the token is no longer accepted. */
  status: 'connecting' | 'live' | 'disconnected' | 'locked';
  overview?: Overview;
}

/** `cursor` is the place in the project's logs just after the entry. */
type EntryListener = (event: EntryEvent, cursor: string | undefined) => void;

/** The page's one connection. It reconnects by itself, as EventSource gives up on a tunnel's 502. */
class Stream {
  state: StreamState = { status: 'connecting' };
  readonly #stateListeners = new Set<() => void>();
  readonly #entryListeners = new Set<{ project: string; id: string; listener: EntryListener }>();
  #lastId = '';
  #timer?: ReturnType<typeof setTimeout>;
  #source?: EventSource;

  /** Connects, in place of any earlier connection, and goes on from the last event. */
  readonly open = (): void => {
    this.#source?.close();
    const source = new EventSource(`/api/events?after=${encodeURIComponent(this.#lastId)}`);
    this.#source = source;
    const drop = () => {
      source.close();
      clearTimeout(this.#timer);
      void this.#reconnect();
    };
    const on = (name: string, handle?: (data: unknown) => void) =>
      source.addEventListener(name, ({ data, lastEventId }: MessageEvent<string>) => {
        this.#lastId = lastEventId;
        this.#after(SILENCE_MS, drop);
        handle?.(JSON.parse(data));
      });
    on('projects', (data) => {
      this.#set({ status: 'live', overview: data as Overview });
      if (!document.hidden) return;
      source.close();
      this.#after(HIDDEN_MS, this.open);
    });
    on('entry', (data) => this.#deliver(data as EntryEvent));
    on('ping');
    source.onerror = drop;
    this.#after(SILENCE_MS, drop);
  };

  /** The listener gets exactly the entries after `cursor`, so history is what lies before it. */
  follow({ id, name }: { id: string; name: string }, listener: EntryListener) {
    const follower = { project: name, id, listener };
    this.#entryListeners.add(follower);
    return { cursor: this.#cursor(id), stop: () => void this.#entryListeners.delete(follower) };
  }

  readonly subscribe = (listener: () => void) => {
    this.#stateListeners.add(listener);
    return () => void this.#stateListeners.delete(listener);
  };

  #cursor(projectId: string): string | undefined {
    return decodeStreamId(this.#lastId).get(projectId);
  }

  #deliver(event: EntryEvent): void {
    for (const { project, id, listener } of this.#entryListeners) {
      if (project === event.project) listener(event, this.#cursor(id));
    }
  }

  async #reconnect(): Promise<void> {
    if (this.state.status !== 'locked') this.#set({ status: 'disconnected' });
    const asking = { method: 'HEAD', signal: AbortSignal.timeout(5 * RETRY_MS) };
    const response = await fetch('/api/events', asking).catch(() => undefined);
    this.#set({ status: response?.status === 401 ? 'locked' : 'disconnected' });
    this.#after(RETRY_MS, this.open);
  }

  #after(ms: number, next: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(next, ms);
  }

  #set(change: Partial<StreamState>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.#stateListeners) listener();
  }
}

export const stream = new Stream();

export function useStream(): StreamState {
  return useSyncExternalStore(stream.subscribe, () => stream.state);
}

export function useIsLive(): boolean {
  return useSyncExternalStore(stream.subscribe, () => stream.state.status === 'live');
}

/** The question that a spec's job has stopped to ask the owner. */
export function useQuestion(project: string, specId: string): OpenWait | undefined {
  return useSyncExternalStore(stream.subscribe, () => {
    const view = stream.state.overview?.projects.find(({ name }) => name === project);
    return view?.waits.find((wait) => wait.specId === specId);
  });
}
