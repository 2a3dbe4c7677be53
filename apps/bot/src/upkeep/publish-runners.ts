import { writeRunners } from '@citadel/spec-store';
import type { Log } from '../home/log';
import type { Project } from '../projects/project';
import type { Runners } from '../runners/redis/runners';

/** Keeps each project's `state/runners.json` in step, and removes it where there is no Redis. */
export function publishRunners(
  { runners, log }: { runners?: Runners; log: Log },
  projects: readonly Project[],
): void {
  let writing = runners?.looked ?? Promise.resolve();

  async function write({ isGone, stateDir }: Project): Promise<void> {
    if (isGone) return;
    await writeRunners(
      stateDir,
      runners && {
        redis: runners.redisTrouble ? 'unreachable' : 'connected',
        runners: runners.usable.map(({ name, places, busy }) => ({ name, places, busy })),
      },
    );
  }

  function publish(): void {
    for (const project of projects) {
      writing = writing.then(() => write(project)).catch((error: unknown) => log.error(error));
    }
  }

  runners?.on('change', publish);
  publish();
}
