import { rm } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '@citadel/plain-text';
import { DEFAULT_AGENT } from '../agents/agents';
import { HELD_BACK } from '../agents/failures';
import { usageOf } from '../agents/spending';
import type { AgentContext } from '../agents/supervisor';
import type { RunRequest } from '../agents/supervised-run';
import type { Prompt, Run, RunOptions } from '../run';
import { RunnerError } from '../runner-error';
import type { WorkerSettings } from '../settings';
import type { IdlePool } from './idle-pool';
import { otherAgent, ThreadProcess } from './thread-process';
import { RunStream, type Ending } from './run-stream';
import { readThreadFile, writeThreadFile, type ThreadInfo } from './thread-file';
import { throughPauses, type Try } from './through-pauses';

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
  #process: ThreadProcess | undefined;

  constructor(
    private readonly file: string,
    private readonly context: ThreadContext,
  ) {}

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
      .then(() =>
        throughPauses({ settings, options, signal: run.signal, emit: run.emit }, (one) =>
          this.#serve(run, task, settings, one).catch((error: unknown) => notStarted(run, error)),
        ),
      )
      .catch((error: unknown) => notStarted(run, error))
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
      await this.#processFor(settings);
      this.#rest();
    };
    // Whatever goes wrong here goes wrong again for the next run, which reports it.
    this.#inOrder(warmUp).catch(() => undefined);
  }

  info(): ThreadInfo | undefined {
    const stored = readThreadFile(this.file);
    return typeof stored === 'object' ? stored : undefined;
  }

  async reset(): Promise<void> {
    await Promise.all([this.close(), this.#inOrder(() => rm(this.file, { force: true }))]);
  }

  close(): Promise<void> {
    for (const run of this.#runs) run.cancel();
    return this.#inOrder(() => this.#endProcess());
  }

  async #serve(run: RunStream, task: Task, settings: WorkerSettings, one: Try) {
    const { options, goOn, isPaused, emit, onFailure } = one;
    const process = await this.#processFor(settings);
    const { threadId, supervisor } = await run.wait(process.ready);
    if (isPaused()) return { ...HELD_BACK, text: '' };
    const { storedId } = process;

    const before = otherAgent(readThreadFile(this.file), settings);
    const known = storedId === threadId && !before ? this.info() : undefined;
    const agent = settings.agent === DEFAULT_AGENT ? undefined : settings.agent;
    const info = known ?? { threadId, agent, startedAt: new Date().toISOString(), messageCount: 0 };
    const messageCount = info.messageCount + (task === 'compact' ? 0 : 1);
    const save = () => writeThreadFile(this.file, { ...info, messageCount });
    // A new id is on disk before it has any history. A mere count neither delays nor fails a run.
    if (!known) save();
    const saved =
      known &&
      nextTurn()
        .then(save)
        .catch(() => undefined);
    process.storedId = threadId;

    run.start(threadId);
    const { agents } = this.context.agents;
    if (before)
      run.emit({ type: 'agent-changed', from: agents.name(before), to: agents.name(agent) });
    else if (!known && storedId !== undefined)
      run.emit({ type: 'thread-lost', threadId: storedId });
    one.onSend();
    const result = await supervisor.run({
      task: known && goOn && task !== 'compact' ? goOn : task,
      hostTools: settings.hostTools ?? [],
      options: { ...options, signal: run.signal, isPaused },
      emit,
      onFailure,
    });
    await saved;
    return result;
  }

  async #processFor(settings: WorkerSettings): Promise<ThreadProcess> {
    if (this.#process?.serves(settings, readThreadFile(this.file))) return this.#process;
    await this.#endProcess();
    if (this.context.closed) throw new RunnerError('cannot-start', 'The runner is closed.');
    this.#process = new ThreadProcess(this.context.agents, settings, readThreadFile(this.file));
    return this.#process;
  }

  async #endProcess(): Promise<void> {
    this.context.pool.remove(this.#retire);
    await this.#process?.close();
    this.#process = undefined;
  }

  #rest(): void {
    if (this.#runs.size > 0) return;
    this.context.running.delete(this);
    if (this.#process) this.context.pool.add(this.#retire);
  }

  readonly #retire = () => void this.#inOrder(() => this.#endProcess());

  #inOrder(step: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => undefined);
    return done;
  }
}

function notStarted(run: RunStream, error: unknown): Ending {
  const nothing = { text: '', ...usageOf({}) };
  if (run.signal.aborted) return { ...nothing, outcome: 'cancelled' };
  const failure = { code: 'cannot-start', message: messageOf(error) } as const;
  return { ...nothing, outcome: 'failed', failure };
}
