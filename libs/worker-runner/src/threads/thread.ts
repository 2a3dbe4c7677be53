import { totalOf } from '../agents/spending';
import type { RunRequest } from '../agents/supervised-run';
import type { AgentContext } from '../agents/supervisor';
import type { Prompt, Run, RunOptions } from '../run';
import type { WorkerSettings } from '../settings';
import type { IdlePool } from './idle-pool';
import { RunStream } from './run-stream';
import { Seat } from './seat';
import type { ThreadInfo } from './thread-file';
import { notStarted, Tries, type Seats } from './tries';

/** One conversation with a worker, which outlives its processes. */
export interface Thread {
  /** Sends a prompt once earlier runs have ended. It never throws; leaving the loop cancels. */
  run(prompt: Prompt | string, settings: WorkerSettings, options?: RunOptions): Run;
  /** Has the history replaced with a summary, once earlier runs have ended. */
  compact(settings: WorkerSettings, options?: RunOptions): Run;
  /** Starts the process ahead of the next run. */
  warm(settings: WorkerSettings): void;
  /** What the thread's file holds now. */
  info(): ThreadInfo | undefined;
  /** Like `close`, and removes the file, so that the next run begins a new thread. */
  reset(): Promise<void>;
  /** Cancels its runs and ends its process. A later run continues the thread. */
  close(): Promise<void>;
}

/** What the threads of one runner share. */
export interface ThreadContext {
  agents: AgentContext;
  pool: IdlePool;
  /** Keeps a thread from being forgotten while it has a run. The pool keeps one with a process. */
  running: Set<Thread>;
  closed: boolean;
}

type Task = RunRequest['task'];

export class FileThread implements Thread {
  readonly #runs = new Set<RunStream>();
  #queue: Promise<unknown> = Promise.resolve();
  readonly #seats: Seats;

  constructor(
    file: string,
    private readonly context: ThreadContext,
  ) {
    this.#seats = { own: new Seat(file, context), standIn: new Seat(`${file}.fallback`, context) };
  }

  run(input: Prompt | string, settings: WorkerSettings, options: RunOptions = {}): Run {
    return this.#enqueue(typeof input === 'string' ? { text: input } : input, settings, options);
  }

  compact(settings: WorkerSettings, options: RunOptions = {}): Run {
    return this.#enqueue('compact', settings, options);
  }

  #enqueue(task: Task, settings: WorkerSettings, options: RunOptions): Run {
    const run = new RunStream(options.signal);
    this.#runs.add(run);
    this.context.running.add(this);
    this.context.pool.remove(this.#retire);

    const earlier = this.#queue;
    const ended = run
      .wait(earlier)
      .then(() => new Tries(run, this.#seats, task, settings, options).toTheEnd())
      .catch((error: unknown) => ({ ...notStarted(run, error), ...totalOf([]), shares: [] }))
      .then((result) => {
        this.#runs.delete(run);
        this.#rest();
        return run.end(result, () => this.info()?.threadId ?? '');
      });
    // A run that is cancelled while it waits ends at once, and must not let the next one through.
    this.#queue = earlier.then(() => ended);
    return Object.assign(ended, { [Symbol.asyncIterator]: () => run.events.iterator() });
  }

  warm(settings: WorkerSettings): void {
    const warmUp = async () => {
      await this.#seats.own.processFor(settings);
      this.#rest();
    };
    // Whatever goes wrong here goes wrong again for the next run, which reports it.
    this.#inOrder(warmUp).catch(() => undefined);
  }

  info(): ThreadInfo | undefined {
    return this.#seats.own.info();
  }

  async reset(): Promise<void> {
    const { own, standIn } = this.#seats;
    await Promise.all([this.close(), this.#inOrder(() => standIn.reset().then(() => own.reset()))]);
  }

  close(): Promise<void> {
    for (const run of this.#runs) run.cancel();
    return this.#inOrder(() => this.#endProcess());
  }

  async #endProcess(): Promise<void> {
    this.context.pool.remove(this.#retire);
    await Promise.all([this.#seats.own.endProcess(), this.#seats.standIn.endProcess()]);
  }

  #rest(): void {
    if (this.#runs.size > 0) return;
    this.context.running.delete(this);
    const { own, standIn } = this.#seats;
    if (own.hasProcess || standIn.hasProcess) this.context.pool.add(this.#retire);
  }

  readonly #retire = () => void this.#inOrder(() => this.#endProcess());

  #inOrder(step: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => undefined);
    return done;
  }
}
