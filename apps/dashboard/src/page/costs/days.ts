import type { CostTotals } from '@citadel/jsonl-logger';

export const DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;
const dayName = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  timeZone: 'UTC',
});

/** Tokens are counted for the agents that report no dollars. */
export type Unit = 'usd' | 'tokens';

/** The last days up to today in UTC, as the ledger counts them. */
export function lastDays(totals: CostTotals | undefined, today: string) {
  return Array.from({ length: DAYS }, (_, index) => {
    const date = new Date(Date.parse(today) - (DAYS - 1 - index) * DAY_MS);
    const byWorker = (sums?: Pick<CostTotals, 'byDay'>) =>
      new Map(Object.entries(sums?.byDay[date.toISOString().slice(0, 10)] ?? {}));
    return { name: dayName.format(date), usd: byWorker(totals), tokens: byWorker(totals?.tokens) };
  });
}

/** What these workers used on these days. */
export const usedOn = (days: ReturnType<typeof lastDays>, unit: Unit, workers: string[]): number =>
  days
    .flatMap((day) => workers.map((id) => day[unit].get(id) ?? 0))
    .reduce((sum, amount) => sum + amount, 0);

/** The first round amount that is at least `most`, and whose half is round too. */
export function scaleFor(most: number): number {
  if (most === 0) return 0;
  const unit = Math.max(10 ** Math.floor(Math.log10(most)), 0.01);
  return unit * ([2, 4, 6, 8].find((steps) => steps * unit >= most) ?? 10);
}
