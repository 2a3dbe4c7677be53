import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scheduleOf, type Routine } from '@citadel/registry';
import writeFileAtomic from 'write-file-atomic';
import type { Project } from '../projects/project';

/** Where a routine stands. */
export interface RoutineStatus {
  routine: Routine;
  /** Its own, or the project's. Unset means the machine's. */
  timezone?: string;
  paused: boolean;
  lastAt?: number;
  nextAt?: number;
}

const iso = (at: number | undefined) => (at === undefined ? undefined : new Date(at).toISOString());

/** Keeps `state/routines.json` current, for the dashboard and other programs. With none, there is no file. */
export function publishRoutines({ backup, stateDir }: Project, statuses: RoutineStatus[]): void {
  const file = join(stateDir, 'routines.json');
  if (statuses.length === 0) return rmSync(file, { force: true });
  const routines = statuses.map(({ routine, timezone, paused, lastAt, nextAt }) => ({
    ...routine,
    timezone: timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone,
    schedule: scheduleOf(routine.cron).words,
    paused,
    lastAt: iso(lastAt),
    nextAt: iso(nextAt),
  }));
  const text = `${JSON.stringify({ version: 1, routines }, null, 2)}\n`;
  backup.restoreIfLost();
  if (!existsSync(file) || readFileSync(file, 'utf8') !== text)
    writeFileAtomic.sync(file, text, { mode: 0o600, fsync: false });
}
