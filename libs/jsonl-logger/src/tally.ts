import { dateOf } from './log-files';

/** What one run cost. */
export interface Cost {
  worker: string;
  runId: string;
  costUsd: number;
  /** Present when the run is part of a job. */
  specId?: string | undefined;
  /** The tokens that `costUsd` leaves out, since their agent reports no dollars. */
  tokens?: number | undefined;
  /** What those count for in a budget. */
  estimatedUsd?: number | undefined;
}

export interface Sums {
  total: number;
  /** By `YYYY-MM-DD` in UTC, then by worker. */
  byDay: Record<string, Record<string, number>>;
  byWorker: Record<string, number>;
  bySpec: Record<string, number>;
}

/** Sums of `costUsd`. Those of the other two are present once a cost has had `tokens`. */
export interface CostTotals extends Omit<Sums, 'total'> {
  totalUsd: number;
  tokens?: Sums;
  estimatedUsd?: Sums;
}

const isAmount = (amount = NaN) => Number.isFinite(amount) && amount >= 0;

export function isCost(cost: Partial<Cost>): cost is Cost {
  const { worker, costUsd, tokens = 0, estimatedUsd = 0 } = cost;
  return typeof worker === 'string' && [costUsd, tokens, estimatedUsd].every(isAmount);
}

/** Running sums of costs. */
export class Tally {
  readonly #costUsd = new RunningSums();
  readonly #tokens = new RunningSums();
  readonly #estimatedUsd = new RunningSums();

  add(ts: string, cost: Cost): void {
    const day = dateOf(ts);
    this.#costUsd.add(day, cost, cost.costUsd);
    if (!cost.tokens) return;
    this.#tokens.add(day, cost, cost.tokens);
    this.#estimatedUsd.add(day, cost, cost.estimatedUsd ?? 0);
  }

  totals(): CostTotals {
    const { total: totalUsd, ...dollars } = this.#costUsd.sums();
    const tokens = this.#tokens.sums();
    if (tokens.total === 0) return { totalUsd, ...dollars };
    return { totalUsd, ...dollars, tokens, estimatedUsd: this.#estimatedUsd.sums() };
  }
}

type ByKey = Map<string, number>;

class RunningSums {
  #total = 0;
  readonly #byDay = new Map<string, ByKey>();
  readonly #byWorker: ByKey = new Map();
  readonly #bySpec: ByKey = new Map();

  add(day: string, { worker, specId }: Cost, amount: number): void {
    const addTo = (sums: ByKey, key: string) => sums.set(key, plus(sums.get(key) ?? 0, amount));
    this.#total = plus(this.#total, amount);
    this.#byDay.set(day, addTo(this.#byDay.get(day) ?? new Map<string, number>(), worker));
    addTo(this.#byWorker, worker);
    if (specId) addTo(this.#bySpec, specId);
  }

  sums(): Sums {
    const days = [...this.#byDay].map(([day, sums]) => [day, Object.fromEntries(sums)] as const);
    return {
      total: this.#total,
      byDay: Object.fromEntries(days),
      byWorker: Object.fromEntries(this.#byWorker),
      bySpec: Object.fromEntries(this.#bySpec),
    };
  }
}

/** Rounds to a billionth, so that ten times 0.10 reaches a budget of 1.00. */
function plus(a: number, b: number): number {
  return Math.round((a + b) * 1e9) / 1e9;
}
