/**
 * A clock that has jumped a year ahead looks just like a machine that was off for a year. Only time
 * tells them apart, so whatever deletes by age remembers the last days that the clock has shown.
 * Days are counted from 1970, in UTC.
 */

export const DAY_MS = 24 * 60 * 60 * 1000;

/** A jump is believed once the clock has shown this many different days since. */
export const DAYS_TO_BELIEVE = 30;

export const dayNumber = (ms: number): number => Math.floor(ms / DAY_MS);

/** The days to remember, in the order in which they were last shown. */
export function rememberDays(shown: readonly number[]): number[] {
  return [...new Set(shown.toReversed())].slice(0, DAYS_TO_BELIEVE).reverse();
}

/**
 * The latest time that has surely come. From the earliest remembered day, only steps from one day
 * to the next count. With a steady clock that is `now`. `remembered` must include today.
 */
export function trustedTime(remembered: readonly number[], now: number): number {
  const steps = remembered.filter((day) => remembered.includes(day - 1)).length;
  const doubtfulDays = dayNumber(now) - (Math.min(...remembered) + steps);
  return now - Math.max(doubtfulDays, 0) * DAY_MS;
}
