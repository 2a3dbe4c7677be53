/** At most `calls` in any `ms`. */
interface Window {
  calls: number;
  ms: number;
}

interface Rate {
  /** Between two states of a live message, so that it moves evenly. */
  gapMs: number;
  windows: Window[];
}

/**
 * Telegram allows 40 drafts in 30 s, about a message a second, and 20 a minute in a group. These
 * stay below that, so that there is room left when the answer itself is ready.
 */
export const RATES = {
  draft: {
    gapMs: 800,
    windows: [
      { calls: 18, ms: 5200 },
      { calls: 38, ms: 30_200 },
    ],
  },
  private: { gapMs: 1300, windows: [{ calls: 4, ms: 5200 }] },
  group: {
    gapMs: 3600,
    windows: [
      { calls: 3, ms: 5200 },
      { calls: 17, ms: 61_000 },
    ],
  },
  unmetered: { gapMs: 50, windows: [] },
} satisfies Record<string, Rate>;

/** Counts the calls that draw on one allowance, and says when a live message may make the next. */
export class Pace {
  /** Set when Telegram answers that it is being called too often. */
  blockedUntil = 0;
  #calls: number[] = [];

  constructor(private readonly rate: Rate) {}

  spend(now: number): void {
    const kept = Math.max(1, ...this.rate.windows.map(({ calls }) => calls));
    this.#calls = [...this.#calls, now].slice(-kept);
  }

  /** The earliest time for the next call. A first state skips the gap, so that it shows at once. */
  freeAt({ first }: { first: boolean }): number {
    const { gapMs, windows } = this.rate;
    const limits = first ? windows : [...windows, { calls: 1, ms: gapMs }];
    const times = limits.map(({ calls, ms }) => (this.#calls.at(-calls) ?? -ms) + ms);
    return Math.max(this.blockedUntil, ...times);
  }
}
