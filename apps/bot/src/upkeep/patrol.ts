import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@citadel/plain-text';
import { SpecStoreError, type Spec } from '@citadel/spec-store';
import type { Bot } from '../commands/request';
import { keepOutOfGit } from '../projects/locate';
import { LostSpecs, rescue } from './lost-specs';
import { FolderGone, type Project } from '../projects/project';
import { releaseStrays } from './strays';

const ROUND_MS = 500;

interface Voice {
  warn(text: string): void;
  mended(what: string): void;
}

/**
 * Looks after a project whose files are deleted, moved or restored from outside, as by `git clean`.
 * It makes no folder, since the owner may be about to put one there. Rejects when `closing` aborts.
 */
export async function patrol(bot: Bot, project: Project, voice: Voice, closing: AbortSignal) {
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
      voice.mended('spec queue');
    }
    const { isGone } = project;
    if (isGone && !wasGone) voice.warn(new FolderGone(project).message);
    if (wasGone && !isGone) voice.mended('folder');
    const isNews = specs !== seen || wasGone || wasDamaged;
    [wasGone, seen] = [isGone, specs];
    if (isGone || !specs) return;

    const loss = lost.look(specs);
    if (loss) {
      voice.warn(rescue(bot.home, project, loss));
      lost.forget(loss);
    }
    if (isNews) {
      bot.jobs.wake(project);
      await releaseStrays(bot, project);
    }
    keepOutOfGit(project);
  }

  let lastFault: string | undefined;
  for (;;) {
    const fault = await round().then(() => undefined, messageOf);
    if (fault && fault !== lastFault) bot.log.warn(fault);
    lastFault = fault;
    await sleep(ROUND_MS, undefined, { signal: closing });
  }
}
