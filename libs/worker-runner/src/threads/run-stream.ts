import { addAbortListener } from 'node:events';
import { Readable } from 'node:stream';
import type { RunResult } from '../agents/agent';
import type { RunEnd, RunEvent, Usage } from '../run';

export type Ending = RunResult & Usage & Pick<RunEnd, 'shares'>;

/** A run as its caller sees it. It keeps the order: one `start`, the rest, one `end`. */
export class RunStream {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** A reader that leaves its loop destroys the stream. */
  readonly events = new Readable({ objectMode: true, read: () => undefined });
  #startedAt: number | undefined;

  constructor(signal: AbortSignal | undefined) {
    const listener = signal && addAbortListener(signal, () => this.cancel());
    if (signal?.aborted) this.cancel();
    this.signal.addEventListener('abort', () => listener?.[Symbol.dispose]());
    this.events.once('close', () => this.cancel());
  }

  cancel(): void {
    this.#controller.abort();
  }

  readonly emit = (event: RunEvent): void => void this.events.push(event);

  /** A run that goes on after a pause has started already. */
  start(threadId: string): void {
    if (this.#startedAt !== undefined) return;
    this.#startedAt = performance.now();
    this.emit({ type: 'start', threadId });
  }

  /** `threadId` goes into the `start` of a run that ended before it had one. */
  end(result: Ending, threadId: () => string): RunEnd {
    if (this.#startedAt === undefined) this.start(threadId());
    const durationMs = Math.round(performance.now() - (this.#startedAt ?? 0));
    const end: RunEnd = { type: 'end', ...result, durationMs };
    this.emit(end);
    this.events.push(null);
    return end;
  }

  /** Waits for `step`, unless the run is cancelled first. */
  async wait<T>(step: Promise<T>): Promise<T> {
    const cancelled = new Promise<never>((_, reject) => addAbortListener(this.signal, reject));
    const value = await Promise.race([step, cancelled]);
    this.signal.throwIfAborted();
    return value;
  }
}
