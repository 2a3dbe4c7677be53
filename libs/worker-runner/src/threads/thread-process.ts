import { DEFAULT_AGENT } from '../agents/agents';
import { Supervisor, type AgentContext } from '../agents/supervisor';
import { RunnerError } from '../runner-error';
import type { WorkerSettings } from '../settings';
import type { StoredThread } from './thread-file';

/** The stored id: none without a file, and an empty one for a damaged file. */
function idOf(stored: StoredThread): string | undefined {
  if (stored === 'missing') return undefined;
  return stored === 'damaged' ? '' : stored.threadId;
}

/** The agent of the stored thread, if it is not the one that `settings` ask for. */
export function otherAgent(stored: StoredThread, settings: WorkerSettings): string | undefined {
  if (typeof stored !== 'object') return undefined;
  const { agent = DEFAULT_AGENT } = stored;
  return agent === (settings.agent ?? DEFAULT_AGENT) ? undefined : agent;
}

/** A thread's process, from the moment it begins to start. */
export class ThreadProcess {
  readonly ready: Promise<{ threadId: string; supervisor: Supervisor }>;
  /** The id that the thread's file holds as long as this process is the right one for it. */
  storedId: string | undefined;
  /** As JSON, which leaves out the handlers of host tools. */
  readonly #settings: string;
  readonly #giveUp = new AbortController();
  #usable = () => true;

  constructor(context: AgentContext, settings: WorkerSettings, stored: StoredThread) {
    this.storedId = idOf(stored);
    this.#settings = JSON.stringify(settings);
    const start = async (resume?: string) => {
      const { signal } = this.#giveUp;
      signal.throwIfAborted();
      const supervisor = new Supervisor(settings, context);
      return { threadId: await supervisor.start(resume, signal), supervisor };
    };
    const afreshIfLost = (error: unknown) => {
      if (error instanceof RunnerError && error.code === 'thread-lost') return start();
      throw error;
    };
    const resume = otherAgent(stored, settings) ? undefined : this.storedId;
    this.ready = resume ? start(resume).catch(afreshIfLost) : start();
    this.ready.then(
      ({ supervisor }) => (this.#usable = () => supervisor.usable),
      () => (this.#usable = () => false),
    );
  }

  serves(settings: WorkerSettings, stored: StoredThread): boolean {
    const unchanged = idOf(stored) === this.storedId && JSON.stringify(settings) === this.#settings;
    return unchanged && this.#usable();
  }

  async close(): Promise<void> {
    this.#giveUp.abort();
    const started = await this.ready.catch(() => undefined);
    await started?.supervisor.close();
  }
}
