import { existsSync } from 'node:fs';
import { isOccupied } from '@citadel/paths';
import { CannotStore, type Database } from '../home/database';
import type { Log } from '../home/log';
import { StoredValue } from '../home/stored-value';
import type { Project } from '../projects/project';
import type { Notices } from './notices';

/** What cannot be read is the registry's to report. */
function isThere(path: string): boolean {
  try {
    return isOccupied(path);
  } catch {
    return existsSync(path);
  }
}

/** Tells the owner when a project's configuration breaks, is mended or disappears. */
export function followConfig(
  { db, log, notices }: { db: Database; log: Log; notices: Notices },
  project: Project,
): void {
  const { registry } = project;
  const known = new StoredValue<string[]>(db, 'config-files', project.dir);

  /** Checks and budgets must not lapse unnoticed, as when git cleans or stashes their file. */
  function tellOfMissingFiles(): void {
    if (project.isGone) return;
    const [before, now] = [known.get() ?? [], registry.watched.filter(isThere)];
    if (before.join() === now.join()) return;
    const gone = before.filter((path) => !isThere(path));
    if (gone.length > 0) notices.warn(`Gone, and no longer in effect: ${gone.join(', ')}`);
    try {
      known.set(now);
    } catch (error) {
      if (!(error instanceof CannotStore)) throw error;
    }
  }

  tellOfMissingFiles();
  registry.on('change', () => {
    log.info(`Reloaded the configuration of ${project.name}.`);
    tellOfMissingFiles();
  });
  registry.on('error', ({ message, cause }) =>
    notices.warn(`${message}\n\nThe last good configuration keeps serving.`, () => {
      if (cause instanceof CannotStore) registry.reload();
    }),
  );
  registry.on('mended', () => notices.mended('configuration', project));
}
