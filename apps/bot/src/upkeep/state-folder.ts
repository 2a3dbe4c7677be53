import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@citadel/plain-text';
import { SpecStoreError, type Spec } from '@citadel/spec-store';
import type { Home } from '../home/home';
import type { Log } from '../home/log';
import type { JobQueue } from '../job-queue/queue';
import type { Outbox } from '../outbox/outbox';
import { keepOutOfGit } from '../projects/locate';
import { LostSpecs, rescue } from './lost-specs';
import { FolderGone, type Project } from '../projects/project';
import { releaseAbandoned } from './abandoned-specs';
import type { Notices } from './notices';

const ROUND_MS = 500;

interface Parts {
  home: Home;
  jobs: JobQueue;
  log: Log;
  notices: Notices;
  outbox: Outbox;
}

/**
 * Looks after a project whose files are deleted, moved or restored from outside, as by `git clean`.
 * It makes no folder, since the owner may be about to put one there. Rejects when `closing` aborts.
 */
export async function watchStateFolder(parts: Parts, project: Project, closing: AbortSignal) {
  const { home, jobs, log, notices, outbox } = parts;
  const lost = new LostSpecs();
  project.specs.on('change', ({ spec }) => lost.remember(spec));
  let damaged = false;
  project.specs.on('error', (error) => {
    damaged ||= error instanceof SpecStoreError && error.code === 'damaged';
  });
  let wasGone = false;
  let seen: readonly Spec[] | undefined;

  async function round(): Promise<void> {
    // Damage that is reported during this look may be newer than what the look finds.
    const wasDamaged = damaged;
    const specs = await project.specs.list().catch(() => undefined);
    if (wasDamaged && specs) {
      damaged = false;
      notices.mended('spec queue', project);
    }
    const { isGone } = project;
    if (isGone && !wasGone) notices.warn(new FolderGone(project).message);
    if (wasGone && !isGone) notices.mended('folder', project);
    const isNews = specs !== seen || wasGone || wasDamaged;
    [wasGone, seen] = [isGone, specs];
    if (isGone || !specs) return;

    const loss = lost.look(specs);
    if (loss) {
      notices.warn(rescue(home, project, loss));
      lost.forget(loss);
    }
    if (isNews) {
      jobs.refresh(project);
      await releaseAbandoned(jobs.store, outbox, project);
    }
    keepOutOfGit(project);
  }

  let lastFault: string | undefined;
  for (;;) {
    const fault = await round().then(() => undefined, messageOf);
    if (fault && fault !== lastFault) log.warn(fault);
    lastFault = fault;
    await sleep(ROUND_MS, undefined, { signal: closing });
  }
}
