import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { fingerprint, isInside } from '@citadel/paths';
import type { Env } from '../../settings';
import { homesOf } from '../credentials';
import { isInsideAny, linkTarget, realPath } from '../paths';

/** A folder that commands read as the owner has it, and whose changes go to `changes` instead. */
export interface Layer {
  dir: string;
  changes: string;
  /**
   * An overlay cannot lie over a folder with a mount beneath it. Such a one is split: `changes`
   * stands in for it, each of its folders is a layer, and these entries are read-only.
   */
  split?: string[];
}

export const TEMPORARY_DIRS = ['/tmp', '/var/tmp'].map(realPath);

/** The layers for the places that tools take to be writable: temporary, home and cache folders. */
export function layersOf(env: Env, store: string): Layer[] {
  const homes = homesOf(env).map(realPath);
  const caches = [env.XDG_CACHE_HOME ?? ''].filter(isAbsolute).map(realPath);
  const dirs = [...TEMPORARY_DIRS, ...homes, ...caches.filter((dir) => !isInsideAny(homes, dir))];
  const mounts = mountPoints();

  function layersAt(dir: string): Layer[] {
    const changes = join(store, fingerprint(dir, 12));
    if (!mounts.some((mount) => mount !== dir && isInside(dir, mount))) return [{ dir, changes }];
    mkdirSync(changes, { recursive: true });
    const split: string[] = [];
    const beneath: Layer[] = [];
    for (const entry of entriesOf(dir)) {
      const [path, standIn] = [join(dir, entry.name), join(changes, entry.name)];
      const taken = lstatSync(standIn, { throwIfNoEntry: false });
      const target = linkTarget(path);
      if (target && !taken) symlinkSync(target, standIn);
      // What a command has put there under the same name stays in front.
      if (taken && !(entry.isFile() ? taken.isFile() : taken.isDirectory())) continue;
      if (entry.isDirectory()) beneath.push(...layersAt(path));
      else if (entry.isFile()) split.push(path);
    }
    return [{ dir, changes, split }, ...beneath];
  }

  const isFolder = (dir: string) => statSync(dir, { throwIfNoEntry: false })?.isDirectory();
  const layers = dirs.filter((dir) => dir !== '/' && isFolder(dir)).flatMap(layersAt);
  return [...new Map(layers.map((layer) => [layer.dir, layer])).values()];
}

function entriesOf(dir: string) {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return []; // It is another user's.
  }
}

function mountPoints(): string[] {
  const unescape = (_: string, octal: string) => String.fromCharCode(parseInt(octal, 8));
  return readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .flatMap((line) => line.split(' ')[4]?.replace(/\\(\d{3})/g, unescape) ?? []);
}
