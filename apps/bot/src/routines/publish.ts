import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { scheduleOf, type Routine } from '@citadel/registry';
import type { Project } from '../projects/project';
import { publish } from '../projects/publish';

/** Where a routine stands. */
export interface RoutineStatus {
  routine: Routine;
  /** Its own, or the project's. Unset means the machine's. */
  timezone?: string;
  paused: boolean;
  lastAt?: number;
  nextAt?: number;
}

const FILE = 'routines.json';

const iso = (at: number | undefined) => (at === undefined ? undefined : new Date(at).toISOString());

/** Keeps `state/routines.json` current, for the dashboard and other programs. With none, there is no file. */
export function publishRoutines(project: Project, statuses: RoutineStatus[]): void {
  if (statuses.length === 0) return rmSync(join(project.stateDir, FILE), { force: true });
  const routines = statuses.map(({ routine, timezone, paused, lastAt, nextAt }) => ({
    ...routine,
    timezone: timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone,
    schedule: scheduleOf(routine.cron).words,
    paused,
    lastAt: iso(lastAt),
    nextAt: iso(nextAt),
  }));
  publish(project, FILE, { routines });
}
