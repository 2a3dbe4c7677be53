import { EventEmitter, once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Account, LimitWindow, RunFailure } from '@citadel/worker-runner';
import type { Database } from '../../home/database';
import { StoredValue } from '../../home/stored-value';
import type { Outbox } from '../../outbox/outbox';
import { lastPause, pauseAfter, payerOf, type Pause, type Payer } from './pause';

/** Timers stand still while the machine sleeps, so a long wait looks at the clock this often. */
const LOOK_MS = 30_000;

interface Known {
  /** The latest of each account and set of models, also once it is over. */
  pauses: Pause[];
  /** By account, as last reported. */
  windows: Record<string, LimitWindow[] | undefined>;
}

/** What is known of the agents' accounts: which are paused, and what is left of their limits. */
export class Accounts extends EventEmitter<{ pauses: [] }> {
  readonly #stored: StoredValue<Known>;
  #known: Known;

  constructor(private readonly parts: { db: Database; outbox: Outbox }) {
    super();
    // Each paused run listens.
    this.setMaxListeners(0);
    this.#stored = new StoredValue(parts.db, 'accounts');
    this.#known = this.#stored.get() ?? { pauses: [], windows: {} };
  }

  /** Those that are in force. */
  get pauses(): Pause[] {
    return this.#known.pauses.filter(({ until }) => until > Date.now());
  }

  pauseOf(payer: Payer): Pause | undefined {
    return lastPause(this.pauses, payer);
  }

  /** Also one that is over. */
  lastPauseOf(payer: Payer): Pause | undefined {
    return lastPause(this.#known.pauses, payer);
  }

  /** Pauses the account. If that is news, `tell` posts its notice in the same transaction. */
  report(payer: Payer, failure: RunFailure, tell: (pause: Pause) => void): void {
    const next = pauseAfter(failure, payer, this.lastPauseOf(payer), Date.now());
    if (!next) return;
    const { pause, isNews } = next;
    const others = this.#known.pauses.filter(
      ({ account, models }) =>
        account !== pause.account || !isDeepStrictEqual(models, pause.models),
    );
    this.#save({ pauses: [...others, pause] }, () => isNews && tell(pause));
    this.emit('pauses');
  }

  /** Ends an account's pauses, as when the owner has bought more. Says whether it had any. */
  lift(account: string): boolean {
    const lifted = this.pauses.filter((pause) => pause.account === account);
    // Without its `failedTries`, a try that fails again is news.
    const end = (pause: Pause) =>
      lifted.includes(pause) ? { ...pause, until: Date.now(), failedTries: undefined } : pause;
    this.#save({ pauses: this.#known.pauses.map(end) });
    this.emit('pauses');
    return lifted.length > 0;
  }

  /** What holds up a worker: nothing while its fallback is free, else the pause that ends first. */
  pauseHolding(worker: Account & { fallback?: Account }): Pause | undefined {
    const [own, fallback] = [worker, worker.fallback ?? worker].map((one) =>
      this.pauseOf(payerOf(one)),
    );
    return own && fallback && (fallback.until < own.until ? fallback : own);
  }

  /** Resolves once what holds up the worker is over or has changed, or `signal` aborts. */
  async wait(worker: Account & { fallback?: Account }, signal: AbortSignal): Promise<void> {
    const pause = this.pauseHolding(worker);
    while (pause && pause === this.pauseHolding(worker) && !signal.aborted) {
      const due = new AbortController();
      const timer = setTimeout(() => due.abort(), Math.min(pause.until - Date.now(), LOOK_MS));
      const either = AbortSignal.any([signal, due.signal]);
      await once(this, 'pauses', { signal: either }).catch(() => undefined);
      clearTimeout(timer);
    }
  }

  /** Leaves out what has been reset since. */
  windowsOf(account: string): LimitWindow[] {
    return this.#known.windows[account]?.filter(({ resetsAt }) => resetsAt > Date.now()) ?? [];
  }

  noteWindows(account: string, reported: LimitWindow[]): void {
    const byName = new Map([...this.windowsOf(account), ...reported].map((one) => [one.name, one]));
    const windows = { ...this.#known.windows, [account]: [...byName.values()] };
    if (!isDeepStrictEqual(windows, this.#known.windows)) this.#save({ windows });
  }

  /** It holds at once, also while the disk is too full to store it. */
  #save(change: Partial<Known>, alongside?: () => unknown): void {
    this.#known = { ...this.#known, ...change };
    this.parts.outbox.whenThereIsRoom(() => {
      this.#stored.set(this.#known);
      alongside?.();
    });
  }
}
