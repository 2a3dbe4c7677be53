import { Cron } from 'croner';

/** When a routine is due. */
export interface Schedule {
  /** Such as "At 09:00, on Monday". */
  words: string;
  /** The first `count` due times after `after`. All are milliseconds since the epoch. */
  next(after: number, count?: number): number[];
}

/**
 * Reads a cron pattern, in the machine's zone if none is given. Throws if it is not one. A time of
 * day is due once on the days on which daylight saving skips or repeats it.
 */
export function scheduleOf(pattern: string, timezone?: string): Schedule {
  const cron = new Cron(pattern, { timezone, mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard' });
  const words = cron.describe();
  // Croner takes any text with a colon for a single date.
  if (words === undefined) throw new TypeError('It must have no colon.');
  return {
    words: words.replace(/\.$/, ''),
    next: (after, count = 1) => cron.nextRuns(count, new Date(after)).map(Number),
  };
}
