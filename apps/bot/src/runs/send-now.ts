import type { Worker } from '@citadel/registry';
import type { Steering } from '@citadel/worker-runner';
import type { Outbox } from '../outbox/outbox';
import type { Activity } from '../workers/activity';
import { runPrompt } from './prompt';
import { noteReached } from './queued-notice';
import type { QueuedRun, RunStore } from './store';

/**
 * The queued messages that the owner sends into a run that is under way. Each keeps its place in the
 * queue until that run is over, so that neither a crash nor a failure can lose it.
 */
export class SentNow {
  readonly #prompts = new Map<string, Steering>();
  readonly #reached = new Set<string>();

  constructor(
    private readonly parts: { outbox: Outbox; store: RunStore },
    private readonly activity: Activity,
    private readonly worker: Worker,
    private readonly thread: string,
    private readonly signal: AbortSignal,
  ) {}

  readonly steer = async (): Promise<Steering[]> => {
    const open = this.parts.store.open(this.activity.project.dir, this.thread);
    const waiting = open.filter(
      ({ id, state, sendNow }) => sendNow && state === 'queued' && !this.#reached.has(id),
    );
    return (await Promise.all(waiting.map((run) => this.#read(run)))).flat();
  };

  reached(id: string): void {
    const { outbox, store } = this.parts;
    this.#reached.add(id);
    const run = store.get(id);
    if (run)
      outbox.whenThereIsRoom(() => noteReached(outbox, this.activity.project, this.worker, run));
  }

  /** Takes those that reached the worker off the queue. Call it as the run's end is stored. */
  settle(): void {
    const { store } = this.parts;
    for (const id of this.#reached) {
      const run = store.get(id);
      if (run) store.save(run, { state: 'done' });
    }
  }

  async #read(run: QueuedRun): Promise<Steering[]> {
    const { id, input } = run;
    const { activity, worker, signal } = this;
    if (input && !this.#prompts.has(id)) {
      try {
        const prompt = await runPrompt(activity, { ...run, input, starts: 1 }, { worker, signal });
        this.#prompts.set(id, { id, ...prompt });
      } catch {
        // In its own turn it meets the same fault, and reports it with a button to try again.
        const stillQueued = this.parts.store.get(id);
        if (stillQueued) this.parts.store.save(stillQueued, { sendNow: false });
      }
    }
    const prompt = this.#prompts.get(id);
    return prompt ? [prompt] : [];
  }
}
