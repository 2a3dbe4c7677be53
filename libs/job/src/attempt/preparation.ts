import { EventEmitter, once } from 'node:events';
import type { StoredJob } from '../record/stored-job';
import type { Milestone, Workplace } from './workplace';

/** The readying of a workplace, which goes on while the developer works. Its waits reject if it fails. */
export class Preparation {
  /** The files are there, and the developer may begin. */
  readonly readable: Promise<unknown>;
  /** Nothing else works in the folder any longer, so what changes there is the developer's. */
  readonly writable: Promise<void>;
  /** The base has been checked as well. */
  readonly done: Promise<void>;
  /** Resolves once nothing of it runs, whatever has come of it. */
  readonly ended: Promise<unknown>;
  isDone = false;
  readonly #milestones = new EventEmitter<Record<Milestone, []>>();
  readonly #failure = new AbortController();

  constructor(record: StoredJob, workplace: Workplace) {
    const readable = once(this.#milestones, 'readable');
    const writable = once(this.#milestones, 'writable').then(() => undefined);
    this.done = this.#carryOut(record, workplace);
    this.writable = Promise.race([writable, this.done]);
    this.readable = Promise.race([readable, this.writable]);
    this.ended = Promise.allSettled([this.readable, this.writable, this.done]);
  }

  /** Aborts with the error, if it fails. */
  get failure(): AbortSignal {
    return this.#failure.signal;
  }

  async #carryOut(record: StoredJob, workplace: Workplace): Promise<void> {
    try {
      for await (const step of workplace.prepare()) {
        if (typeof step === 'string') this.#milestones.emit(step);
        else await record.save(step);
      }
      this.isDone = true;
    } catch (error) {
      this.#failure.abort(error);
      throw error;
    }
  }
}
