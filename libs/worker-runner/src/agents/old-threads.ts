import { stat } from 'node:fs/promises';
import { DAY_MS, dayNumber, rememberDays, trustedTime } from '@citadel/trusted-clock';

/** As long as Claude Code keeps a thread. */
const KEPT_MS = 30 * DAY_MS;

/** Of the paths of an agent's threads, those that have not changed for a long time. Each job leaves some. */
export async function oldAmong(paths: string[], now = Date.now()): Promise<string[]> {
  const used = await Promise.all(
    paths.map(async (path) => ({ path, at: (await stat(path)).mtimeMs })),
  );
  const days = [...used.map(({ at }) => at), now].map(dayNumber).sort((a, b) => a - b);
  const oldest = trustedTime(rememberDays(days), now) - KEPT_MS;
  return used.filter(({ at }) => at < oldest).map(({ path }) => path);
}
