import { scheduleOf } from '@citadel/registry';
import { DAY_MS } from '../limits';

/** What is remembered of a routine, beside its entry in the settings. */
export interface RoutineMemory {
  /** The pattern and zone by which `since` was set. */
  cron: string;
  timezone?: string;
  /** Every due time up to here is dealt with. */
  since: number;
  paused?: boolean;
  lastAt?: number;
}

/** Brings a memory up to date. A new or changed schedule starts now, so it has missed nothing. */
export function remembered(
  memory: RoutineMemory | undefined,
  { cron, timezone }: Pick<RoutineMemory, 'cron' | 'timezone'>,
  now: number,
): RoutineMemory {
  const isSame = memory?.cron === cron && memory.timezone === timezone;
  // A clock that was set back a little repeats no time. One that was far ahead must not block for years.
  if (isSame && memory.since < now + DAY_MS) return memory;
  return { ...memory, cron, timezone, since: now };
}

/** The first time that is not dealt with. In the past, it stands for all that were missed. */
export function nextTime({ cron, timezone, since, paused }: RoutineMemory): number | undefined {
  return paused ? undefined : scheduleOf(cron, timezone).next(since)[0];
}
