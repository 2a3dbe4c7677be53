import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { deleteNow, isTrash } from '../git/trash';
import { installsIn, type TrimOptions, trimInstalls } from './store';

/**
 * Removes from the cache folders of one disk what crashes have left, all that was last used before
 * `unusedSince`, and the installs that were used longest ago until the rest fit the limit.
 */
export async function trimCaches(cacheDirs: string[], options: TrimOptions = {}): Promise<void> {
  const { unusedSince = 0 } = options;
  await trimInstalls(cacheDirs, options);
  for (const cacheDir of cacheDirs) {
    for (const name of await readdir(cacheDir).catch(() => [])) {
      const path = join(cacheDir, name);
      // A job may have taken it away meanwhile.
      const stats = await stat(path).catch(() => undefined);
      if (!stats || path === installsIn(cacheDir)) continue;
      if (isTrash(name) || stats.mtimeMs < unusedSince) await deleteNow(path);
    }
  }
}
