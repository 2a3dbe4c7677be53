import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY_MS, dayNumber, hasJumped, rememberDays, trustedTime } from '@citadel/trusted-clock';
import { ifPresent, LogError } from './log-error';
import { dateOf, dayOf, listFiles } from './log-files';

/** The last dates that the clock has shown, one a line. It is made at the first jump. */
const DATES_FILE = '.dates-seen';

/** Deletes the files whose whole day is more than `keepDays` days ago, and gives their paths. */
export function prune(dir: string, keepDays: number, now: number): string[] {
  if (typeof keepDays !== 'number' || !(keepDays >= 0)) {
    throw new LogError('bad-option', `keepDays must be 0 or more, not ${keepDays}`);
  }
  const files = listFiles(dir);
  if (files.length === 0) return [];

  const datesFile = join(dir, DATES_FILE);
  const stored = storedDays(datesFile);
  const lastStored = Math.max(...stored);
  const logged = daysOf(files.map(({ date }) => date)).filter((day) => day > lastStored);
  const remembered = rememberDays([...stored, ...logged, dayNumber(now)]);

  const cutoff = Math.max(trustedTime(remembered, now) - keepDays * DAY_MS, 0);
  const oldestKept = dayOf(new Date(cutoff).toISOString());
  const paths = files.flatMap(({ day, path }) => (day < oldestKept ? path : []));
  for (const path of paths) {
    try {
      rmSync(path, { force: true });
    } catch (error) {
      throw new LogError('write-failed', `Cannot delete ${path}`, error);
    }
  }
  // Last, so that pruning can make room on a full disk.
  if ((hasJumped(remembered) || stored.length > 0) && remembered.join() !== stored.join()) {
    storeDays(datesFile, remembered);
  }
  return paths;
}

function daysOf(dates: string[]): number[] {
  return dates.map((date) => dayNumber(Date.parse(date))).filter(Number.isFinite);
}

function storedDays(file: string): number[] {
  return daysOf(ifPresent(file, () => readFileSync(file, 'utf8').match(/\S+/g)) ?? []);
}

function storeDays(file: string, days: number[]): void {
  const lines = days.map((day) => `${dateOf(new Date(day * DAY_MS).toISOString())}\n`);
  const temporary = `${file}.${process.pid}`;
  try {
    writeFileSync(temporary, lines.join(''), { mode: 0o600 });
    renameSync(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw new LogError('write-failed', `Cannot write ${file}`, error);
  }
}
