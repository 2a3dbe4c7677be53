import { rm } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RunResult } from '../agents/agent';
import { DEFAULT_AGENT } from '../agents/agents';
import { HELD_BACK } from '../agents/failures';
import type { RunRequest } from '../agents/supervised-run';
import type { AgentContext } from '../agents/supervisor';
import type { RunEvent } from '../run';
import { RunnerError } from '../runner-error';
import type { WorkerSettings } from '../settings';
import type { RunStream } from './run-stream';
import { readThreadFile, writeThreadFile, type ThreadInfo } from './thread-file';
import { otherAgent, ThreadProcess } from './thread-process';

/** One try of a run. */
export interface Try extends Pick<RunRequest, 'options' | 'emit' | 'onFailure'> {
  /** Asked once the run has started, for what to send now. A new thread knows nothing yet. */
  task: (isNewThread: boolean) => Promise<RunRequest['task']>;
  isMessage: boolean;
}

/** One agent's place in a thread: the file with its own id for it, and its process. */
export class Seat {
  #process: ThreadProcess | undefined;

  constructor(
    private readonly file: string,
    private readonly context: { agents: AgentContext; closed: boolean },
  ) {}

  get hasProcess(): boolean {
    return this.#process !== undefined;
  }

  info(): ThreadInfo | undefined {
    const stored = readThreadFile(this.file);
    return typeof stored === 'object' ? stored : undefined;
  }

  async serve(run: RunStream, settings: WorkerSettings, one: Try): Promise<RunResult> {
    const { options, emit, onFailure } = one;
    const process = await this.processFor(settings);
    const { threadId, supervisor } = await run.wait(process.ready);
    if (options.isPaused?.()) return { ...HELD_BACK, text: '' };
    const { storedId } = process;

    const before = otherAgent(readThreadFile(this.file), settings);
    const known = storedId === threadId && !before ? this.info() : undefined;
    const agent = settings.agent === DEFAULT_AGENT ? undefined : settings.agent;
    const info = known ?? { threadId, agent, startedAt: new Date().toISOString(), messageCount: 0 };
    const messageCount = info.messageCount + (one.isMessage ? 1 : 0);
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
    if (before) run.emit(this.#change(before, settings));
    else if (!known && storedId !== undefined) {
      run.emit({ type: 'thread-lost', threadId: storedId });
    }
    const task = await one.task(!known);
    const hostTools = settings.hostTools ?? [];
    const result = await supervisor.run({ task, hostTools, options, emit, onFailure });
    await saved;
    return result;
  }

  /** Ends a former agent's thread, as `serve` would, when the run goes to a fallback instead. */
  async dropOtherAgent(run: RunStream, settings: WorkerSettings): Promise<void> {
    const before = otherAgent(readThreadFile(this.file), settings);
    if (!before) return;
    await this.reset();
    run.emit(this.#change(before, settings));
  }

  #change(before: string, { agent }: WorkerSettings): RunEvent {
    const { agents } = this.context.agents;
    return { type: 'agent-changed', from: agents.name(before), to: agents.name(agent) };
  }

  async processFor(settings: WorkerSettings): Promise<ThreadProcess> {
    if (this.#process?.serves(settings, readThreadFile(this.file))) return this.#process;
    await this.endProcess();
    if (this.context.closed) throw new RunnerError('cannot-start', 'The runner is closed.');
    this.#process = new ThreadProcess(this.context.agents, settings, readThreadFile(this.file));
    return this.#process;
  }

  async endProcess(): Promise<void> {
    await this.#process?.close();
    this.#process = undefined;
  }

  async reset(): Promise<void> {
    await this.endProcess();
    await rm(this.file, { force: true });
  }
}
