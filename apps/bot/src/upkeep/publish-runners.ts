import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { RunnersRecord } from '@citadel/spec-store';
import type { Log } from '../home/log';
import type { Project } from '../projects/project';
import { publish } from '../projects/publish';
import type { Runners } from '../runners/redis/runners';

const FILE = 'runners.json';

/** Keeps each project's `state/runners.json` in step, and removes it where there is no Redis. */
export function publishRunners(
  { runners, log }: { runners?: Runners; log: Log },
  projects: readonly Project[],
): void {
  function update(): void {
    for (const project of projects.filter(({ stateDir }) => existsSync(stateDir))) {
      try {
        if (runners) publish(project, FILE, recordOf(runners));
        else rmSync(join(project.stateDir, FILE), { force: true });
      } catch (error) {
        log.error(error);
      }
    }
  }

  if (!runners) return update();
  runners.on('change', update);
  void runners.looked.then(update);
}

const recordOf = ({ redisTrouble, usable }: Runners): RunnersRecord => ({
  redis: redisTrouble ? 'unreachable' : 'connected',
  runners: usable.map(({ name, places, busy }) => ({ name, places, busy })),
});
