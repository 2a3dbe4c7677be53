/** Bounds the processes that wait for a prompt, each known by the function that retires it. */
export class IdlePool {
  readonly #timers = new Map<() => void, NodeJS.Timeout>();

  constructor(private readonly limits: { maxIdleProcesses: number; idleMs: number }) {}

  /** When the pool is full, the one that has waited longest retires. */
  add(retire: () => void): void {
    this.remove(retire);
    this.#timers.set(retire, setTimeout(() => this.#retire(retire), this.limits.idleMs).unref());
    const [oldest] = this.#timers.keys();
    if (oldest && this.#timers.size > this.limits.maxIdleProcesses) this.#retire(oldest);
  }

  remove(retire: () => void): void {
    clearTimeout(this.#timers.get(retire));
    this.#timers.delete(retire);
  }

  #retire(retire: () => void): void {
    this.remove(retire);
    retire();
  }
}
