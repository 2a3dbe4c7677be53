import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Bot } from '../commands/request';
import type { Inbox } from '../inbox/inbox';
import { HOUR_MS, LIMITS } from '../limits';
import { rescueDir } from './lost-specs';
import { filesDir } from '../workers/settings';

const FIRST_MS = 2000;

/** Prunes what is finished, soon after the start and then hourly. */
export function keepHouse(bot: Bot, inbox: Inbox, closing: AbortSignal): void {
  async function tidy(): Promise<void> {
    const forgotten = Date.now() - LIMITS.memoryMs;
    inbox.prune();
    bot.runs.store.prune(Date.now() - LIMITS.duplicateMs, forgotten);
    bot.outbox.prune(forgotten);
    bot.outbox.resume({ hopeless: true });
    await pruneFolder(rescueDir(bot.home), forgotten);
    for (const project of bot.projects) {
      const days = project.settings.logRetentionDays;
      if (days > 0) project.logs.prune(days);
      for (const dir of [filesDir(bot, project), join(bot.home.cache, project.slug)]) {
        await pruneFolder(dir, forgotten);
      }
    }
  }
  const run = () => void tidy().catch((error: unknown) => bot.log.error(error));
  const timers = [setTimeout(run, FIRST_MS), setInterval(run, HOUR_MS)];
  closing.addEventListener('abort', () => timers.forEach(clearTimeout));
}

async function pruneFolder(dir: string, before: number): Promise<void> {
  for (const name of await readdir(dir).catch(() => [])) {
    const path = join(dir, name);
    if ((await stat(path)).mtimeMs < before) await rm(path, { recursive: true });
  }
}

/** Tells the owner of a full disk, at most hourly. */
export function watchDisk({ db, chat, outbox, log }: Bot): void {
  let toldAt = -Infinity;
  db.onCannotStore = ({ message }) => {
    if (Date.now() - toldAt < HOUR_MS) return;
    toldAt = Date.now();
    const text = `${message}. Make room on that disk. Your messages wait until then.`;
    if (!chat.showsLog) log.warn(text);
    void outbox.alarm(text);
  };
}
