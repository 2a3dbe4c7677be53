/**
 * A clock that has jumped a year ahead looks just like a machine that was off for a year. Only time
 * tells them apart, so whatever deletes by age remembers the last days that the clock has shown.
 * Days are counted from 1970, in UTC.
 */

export const DAY_MS = 24 * 60 * 60 * 1000;

/** A longer step of the clock is a jump. A shorter one is a weekend off, or a quiet week. */
const LONGEST_STEP_DAYS = 7;

/** A jump is believed once the clock has shown this many different days since. */
const DAYS_TO_BELIEVE = 30;

export const dayNumber = (ms: number): number => Math.floor(ms / DAY_MS);

/** The days to remember, in the order in which they were last shown. */
export function rememberDays(shown: readonly number[]): number[] {
  return [...new Set(shown.toReversed())].slice(0, DAYS_TO_BELIEVE).reverse();
}

/** Whether the clock has jumped, either way, within these days. */
export function hasJumped(remembered: readonly number[]): boolean {
  return stepsIn(remembered).some((step) => step > LONGEST_STEP_DAYS);
}

/**
 * The time to measure ages by: the earliest remembered day, plus each step since that was no jump.
 * With a steady clock that is `now`. `remembered` must include today.
 */
export function trustedTime(remembered: readonly number[], now: number): number {
  const trustedDay = stepsIn(remembered)
    .filter((step) => step <= LONGEST_STEP_DAYS)
    .reduce((day, step) => day + step, Math.min(...remembered));
  return now - Math.max(dayNumber(now) - trustedDay, 0) * DAY_MS;
}

function stepsIn(days: readonly number[]): number[] {
  const sorted = days.toSorted((a, b) => a - b);
  return sorted.slice(1).map((day, index) => day - (sorted[index] ?? day));
}
