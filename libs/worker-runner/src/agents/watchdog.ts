import { MAX_TIMER_MS } from '../max-timer';
import type { Progress } from './agent';

/** How long a tool may be quiet, unless its input names a longer `timeout`. */
const TOOL_MS = 600_000;
const LATE_MS = 5000;

/** Notices a process that says nothing for longer than it has any reason to. */
export class Watchdog {
  readonly #openTools = new Map<string, number>();
  #retryMs = 0;
  #pauses = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly silenceMs: number,
    private readonly onSilence: () => void,
  ) {}

  /** The process has spoken. Its events tell how long it may now be quiet. */
  heard(events: Progress[] = []): void {
    for (const event of events) {
      this.#retryMs = event.type === 'retry' ? event.delayMs : 0;
      if (event.type === 'tool-result') this.#openTools.delete(event.id);
      if (event.type !== 'tool-use') continue;
      const timeout = Number((event.input as { timeout?: unknown } | undefined)?.timeout);
      this.#openTools.set(event.id, Math.max(TOOL_MS, timeout || 0));
    }
    clearTimeout(this.#timer);
    if (this.#pauses > 0) return;
    const allowed = this.silenceMs + Math.max(this.#retryMs, ...this.#openTools.values());
    const delayMs = Math.min(allowed, MAX_TIMER_MS);
    const overslept = Date.now() + delayMs + LATE_MS;
    // After the machine has slept, the process has had no time to speak, or we had none to listen.
    const ring = () => (Date.now() > overslept ? this.heard() : this.onSilence());
    this.#timer = setTimeout(ring, delayMs);
  }

  /** The process waits for us, so this time does not count. */
  async during<T>(wait: () => Promise<T>): Promise<T> {
    this.stop();
    try {
      return await wait();
    } finally {
      this.#pauses--;
      this.heard();
    }
  }

  stop(): void {
    this.#pauses++;
    clearTimeout(this.#timer);
  }
}
