import { lstatSync, readlinkSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { isInside } from '@citadel/paths';

/** What lies here depends on which process looks, so links in it are never followed. */
export const KERNEL_DIRS = ['/proc', '/dev', '/sys'];

const MAX_LINKS = 64;

export const isInsideAny = (dirs: string[], path: string): boolean =>
  dirs.some((dir) => isInside(dir, path));

/** Where an absolute path leads, also when its end, or the target of a link, is yet to be made. */
export const realPath = (path: string): string => follow(path, []);

/** The same, where `targetOf` says which places are links. */
export const realPathBy = (targetOf: typeof linkTarget, path: string): string =>
  follow(path, [], targetOf);

/** Every folder from the root down to `dir`, both included. */
export const foldersDownTo = (dir: string): string[] =>
  dirname(dir) === dir ? [dir] : [...foldersDownTo(dirname(dir)), dir];

/** Each folder, link and file that the system looks at to open an absolute path. */
export function placesOnTheWay(path: string): string[] {
  const places: string[] = [];
  follow(path, places);
  return places;
}

function follow(path: string, visited: string[], targetOf = linkTarget): string {
  const ahead = path.split(sep);
  let here: string = sep;
  let links = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = join(here, name);
    visited.push(next);
    if (KERNEL_DIRS.includes(next)) return [next, ...ahead].join(sep);
    if (links > MAX_LINKS) return devNull;
    const target = targetOf(next);
    if (target === undefined) {
      here = next;
    } else {
      links += 1;
      ahead.unshift(...target.split(sep));
      if (isAbsolute(target)) here = sep;
    }
  }
  return here;
}

export function linkTarget(path: string): string | undefined {
  try {
    // Most places are no link, and an error for each is slow.
    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}
