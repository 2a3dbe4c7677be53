import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Home } from '../home/home';
import type { Log } from '../home/log';
import { HOUR_MS, LIMITS } from '../limits';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import type { RunStore } from '../runs/store';
import { rescueDir } from './lost-specs';
import { filesDir } from '../workers/settings';

const FIRST_MS = 2000;

interface Parts {
  home: Home;
  inbox: { prune(): void };
  log: Log;
  outbox: Outbox;
  projects: readonly Project[];
  runs: RunStore;
}

/** Prunes what is finished, soon after the start and then hourly. */
export function keepHouse(parts: Parts, closing: AbortSignal): void {
  const { home, inbox, log, outbox, projects, runs } = parts;
  async function tidy(): Promise<void> {
    const forgotten = Date.now() - LIMITS.memoryMs;
    inbox.prune();
    runs.prune(Date.now() - LIMITS.duplicateMs, forgotten);
    outbox.prune(forgotten);
    outbox.resume({ hopeless: true });
    await pruneFolder(rescueDir(home), forgotten);
    for (const project of projects) {
      const days = project.settings.logRetentionDays;
      if (days > 0) project.logs.prune(days);
      for (const dir of [filesDir(home, project), join(home.cache, project.slug)]) {
        await pruneFolder(dir, forgotten);
      }
    }
  }
  const run = () => void tidy().catch((error: unknown) => log.error(error));
  const timers = [setTimeout(run, FIRST_MS), setInterval(run, HOUR_MS)];
  closing.addEventListener('abort', () => timers.forEach(clearTimeout));
}

async function pruneFolder(dir: string, before: number): Promise<void> {
  for (const name of await readdir(dir).catch(() => [])) {
    const path = join(dir, name);
    if ((await stat(path)).mtimeMs < before) await rm(path, { recursive: true });
  }
}
