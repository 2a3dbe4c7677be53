import type { Agent, AgentProcess } from '../agent';
import { RunnerError } from '../runner-error';
import type { WorkerSettings } from '../settings';
import type { StoredThread } from './thread-file';

/** The stored id: none without a file, and an empty one for a damaged file. */
function idOf(stored: StoredThread): string | undefined {
  if (stored === 'missing') return undefined;
  return stored === 'damaged' ? '' : stored.threadId;
}

/** A thread's process, from the moment it begins to start. */
export class Launch {
  readonly ready: Promise<AgentProcess>;
  /** The id that the thread's file holds as long as this process is the right one for it. */
  storedId: string | undefined;
  readonly #settings: string;
  readonly #giveUp = new AbortController();
  #usable = () => true;

  constructor(agent: Agent, settings: WorkerSettings, stored: StoredThread) {
    this.storedId = idOf(stored);
    this.#settings = JSON.stringify(settings);
    this.ready = this.#start(agent, settings);
    this.ready.then(
      (started) => (this.#usable = () => started.alive && !started.outdated),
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
    await started?.close();
  }

  async #start(agent: Agent, settings: WorkerSettings): Promise<AgentProcess> {
    const { signal } = this.#giveUp;
    try {
      if (this.storedId) return await agent.start(settings, { resume: this.storedId, signal });
    } catch (error) {
      if (!(error instanceof RunnerError && error.code === 'thread-lost')) throw error;
    }
    return agent.start(settings, { signal });
  }
}
