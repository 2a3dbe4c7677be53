import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { trimCaches } from '@citadel/job';
import { dayNumber, rememberDays, trustedTime } from '@citadel/trusted-clock';
import type { Database } from '../home/database';
import { lastDiskUse, measureDisk } from '../home/disk';
import type { Home } from '../home/home';
import type { Log } from '../home/log';
import { StoredValue } from '../home/stored-value';
import { HOUR_MS, LIMITS } from '../limits';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import type { RunStore } from '../runs/store';
import { filesDir } from '../workers/settings';
import { rescueDir } from './lost-specs';

const FIRST_MS = 2000;

interface Parts {
  db: Database;
  home: Home;
  inbox: { prune(before: number): void };
  log: Log;
  outbox: Outbox;
  projects: readonly Project[];
  runs: RunStore;
  safetyNet: { prune(before: number): Promise<void> };
}

/** Prunes what is finished and measures the rest, soon after the start and then hourly. */
export function keepHouse(parts: Parts, closing: AbortSignal): void {
  async function tidyAndMeasure() {
    await tidy(parts, Date.now());
    const use = await measureDisk(parts.home, process.env);
    if (!closing.aborted) lastDiskUse(parts.db).set(use);
  }
  const run = () => void tidyAndMeasure().catch((error: unknown) => parts.log.error(error));
  const timers = [setTimeout(run, FIRST_MS), setInterval(run, HOUR_MS)];
  closing.addEventListener('abort', () => timers.forEach(clearTimeout));
}

/** Ages are measured by `trustedTime`, so that a clock that has jumped ahead deletes nothing. */
export async function tidy(
  { db, home, inbox, outbox, projects, runs, safetyNet }: Parts,
  now: number,
): Promise<void> {
  const daysSeen = new StoredValue<number[]>(db, 'days seen');
  // With no record, nothing speaks for the clock, so it counts as a jump from day 0.
  const earlier = daysSeen.get() ?? [0];
  const days = rememberDays([...earlier, dayNumber(now)]);
  const trusted = trustedTime(days, now);
  const [handled, forgotten] = [trusted - LIMITS.duplicateMs, trusted - LIMITS.memoryMs];

  inbox.prune(handled);
  runs.prune(handled, forgotten);
  outbox.prune(forgotten);
  outbox.resume({ hopeless: true });
  try {
    await safetyNet.prune(forgotten);
    await pruneFolder(rescueDir(home), forgotten);
    // Also the caches of projects that are no longer served.
    await trimCaches(await pathsIn(home.cache), { unusedSince: forgotten });
    for (const project of projects) {
      await pruneFolder(filesDir(home, project), forgotten);
      const { logRetentionDays } = project.settings;
      if (logRetentionDays > 0) project.logs.prune(logRetentionDays);
    }
  } finally {
    // Last, so that pruning can make room on a full disk.
    if (days.at(-1) !== earlier.at(-1)) daysSeen.set(days);
  }
}

async function pathsIn(dir: string): Promise<string[]> {
  return (await readdir(dir).catch(() => [])).map((name) => join(dir, name));
}

async function pruneFolder(dir: string, before: number): Promise<void> {
  for (const path of await pathsIn(dir)) {
    // A job may have taken it away meanwhile.
    const stats = await stat(path).catch(() => undefined);
    if (stats && stats.mtimeMs < before) await rm(path, { recursive: true, force: true });
  }
}
