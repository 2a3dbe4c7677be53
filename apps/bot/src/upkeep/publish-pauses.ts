import { writePauses } from '@citadel/spec-store';
import type { Log } from '../home/log';
import type { Project } from '../projects/project';
import type { Accounts } from '../workers/accounts/accounts';

/** Keeps each project's `state/pauses.json` in step, for the dashboard and other programs. */
export function publishPauses(
  { accounts, log }: { accounts: Accounts; log: Log },
  projects: readonly Project[],
): void {
  let writing = Promise.resolve();

  async function write({ isGone, stateDir }: Project): Promise<void> {
    const records = accounts.pauses.map(({ account, models, reason, until }) => ({
      account,
      models,
      reason,
      until: new Date(until).toISOString(),
    }));
    if (!isGone) await writePauses(stateDir, records);
  }

  function publish(): void {
    for (const project of projects) {
      writing = writing.then(() => write(project)).catch((error: unknown) => log.error(error));
    }
  }

  accounts.on('pauses', publish);
  if (accounts.pauses.length > 0) publish();
}
