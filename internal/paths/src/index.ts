import { createHash } from 'node:crypto';
import { lstatSync, readlinkSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** Whether `path` is `dir` or lies in it. Links are not followed. */
export function isInside(dir: string, path: string): boolean {
  const way = relative(dir, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** A `PATH` without relative folders or those that lead into `dirs`, where a worker could supply a program. */
export function searchPathOutside(dirs: string[], searchPath = ''): string {
  const untrusted = dirs.flatMap(namesOf);
  const isOutside = (path: string) => !untrusted.some((dir) => isInside(dir, path));
  const isTrusted = (entry: string) => isAbsolute(entry) && namesOf(entry).every(isOutside);
  return searchPath.split(delimiter).filter(isTrusted).join(delimiter);
}

/** A path and where it leads, if that can be looked at. */
function namesOf(path: string): string[] {
  try {
    return [path, targetOf(path)];
  } catch {
    return [path];
  }
}

/** Where `path` leads through every symbolic link, even if nothing exists there yet. */
export function targetOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  const folder = targetOf(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? targetOf(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

/** One word for a shell, whatever `text` holds. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** A short name that is the same for the same JSON value, and safe in a path. */
export function fingerprint(value: unknown, length = 20): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, length);
}

/** A second change within one tick of the file system's clock would leave the same time. */
const CLOCK_TICK_MS = 20;

/** Differs after every change to what `path` leads to. Undefined where that cannot be told. */
export function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return 'absent';
    const isRecent = Math.abs(Date.now() - stats.ctimeMs) < CLOCK_TICK_MS;
    return isRecent ? undefined : `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  } catch {
    return 'unreadable';
  }
}

/** To keep a missing path from being written, a sandbox puts an empty, read-only file there. */
export const isPlaceholderFile = (stats: Stats): boolean =>
  stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0;

/** Whether something is at `path` other than a sandbox's placeholder: such a file, or an empty folder. */
export function isOccupied(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  return stats.isDirectory() ? readdirSync(path).length > 0 : !isPlaceholderFile(stats);
}
