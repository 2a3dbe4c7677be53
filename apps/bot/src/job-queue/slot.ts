import { addAbortListener } from 'node:events';

/** A running job's share of `parallelSpecs`, which it lends to others while it waits for the owner. */
export class Slot {
  #state: 'held' | 'lent' = 'held';
  /** What has got its answer, and goes on once the slot is back. */
  #ready: (() => void)[] = [];

  /** `onChange` has the queue call `shareOut`. */
  constructor(private readonly onChange: () => void) {}

  /**
   * Gives slots back to the jobs that have their answer, ahead of any new job. `unused` counts each
   * running job as holding one. Returns how many are left for new jobs.
   */
  static shareOut(slots: readonly Slot[], unused: number): number {
    let free = unused + slots.filter((slot) => slot.#isLent()).length;
    for (const slot of slots.filter(({ isWanted }) => isWanted).slice(0, Math.max(free, 0))) {
      slot.#state = 'held';
      free--;
      for (const goOn of slot.#ready.splice(0)) goOn();
    }
    return free;
  }

  get isWanted(): boolean {
    return this.#ready.length > 0;
  }

  /** Resolves to the answer once the job has a slot again, or is stopped. */
  async lendUntil<T>(answer: Promise<T>, stop: AbortSignal): Promise<T> {
    this.#state = 'lent';
    this.onChange();
    const given = await answer;
    // Another of its requests has brought the slot back.
    if (!this.#isLent()) return given;
    let listener: Disposable | undefined;
    await new Promise<void>((resolve) => {
      listener = addAbortListener(stop, () => resolve());
      this.#ready.push(resolve);
      this.onChange();
    });
    listener?.[Symbol.dispose]();
    return given;
  }

  #isLent(): boolean {
    return this.#state === 'lent';
  }
}
