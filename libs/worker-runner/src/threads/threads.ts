import type { AgentContext } from '../agents/supervisor';
import type { IdlePool } from './idle-pool';
import { FileThread, type Thread, type ThreadContext } from './thread';

/** A runner's threads by their files. One that is at rest, and that nobody holds, is forgotten. */
export class Threads {
  readonly #byFile = new Map<string, WeakRef<Thread>>();
  readonly #forget = new FinalizationRegistry<string>((file) => {
    if (!this.#byFile.get(file)?.deref()) this.#byFile.delete(file);
  });
  readonly #context: ThreadContext;

  constructor(agents: AgentContext, pool: IdlePool) {
    this.#context = { agents, pool, running: new Set(), closed: false };
  }

  get(file: string): Thread {
    const known = this.#byFile.get(file)?.deref();
    if (known) return known;
    const thread = new FileThread(file, this.#context);
    this.#byFile.set(file, new WeakRef(thread));
    this.#forget.register(thread, file);
    return thread;
  }

  async close(): Promise<void> {
    this.#context.closed = true;
    const threads = [...this.#byFile.values()].flatMap((thread) => thread.deref() ?? []);
    await Promise.all(threads.map((thread) => thread.close()));
  }
}
