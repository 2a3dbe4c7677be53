import { randomUUID } from 'node:crypto';
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  renameSync,
  rmSync,
  utimesSync,
  type Stats,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isInside, stampOf } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { Boundary } from './boundary';
import { isInsideAny } from './paths';
import { busyFolders } from './placeholders';

/*
 * pnpm, Bun and uv install a package as hard links to the owner's store, and the sandbox guards
 * paths, not files. So before a command starts, each file that also has a name outside the worker's
 * folder is replaced by a copy. A new link changes its folder, so only changed folders are read.
 */

interface Listing {
  stamp: string | undefined;
  folders: string[];
}

interface Entry {
  path: string;
  stats: Stats;
}

const SLICE_MS = 5;
/** For a smaller file, the way to another thread and back costs more than the copy. */
const LARGE_FILE = 1_000_000;
const NEW_CLONE = constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE;

/** For each worker's folder, the folders in it as they were when no file there was shared. */
const checked = new Map<string, Map<string, Listing>>();
const underWay = new Set<{ cwd: string; done: Promise<unknown> }>();

/** Resolves once no write in the worker's folder can reach a file outside it, or `signal` aborts. */
export async function unshareHardLinks(boundary: Boundary, signal: AbortSignal): Promise<void> {
  const { cwd } = boundary;
  const earlier = [...underWay].filter((one) => isInside(one.cwd, cwd) || isInside(cwd, one.cwd));
  const done = Promise.allSettled(earlier.map((one) => one.done)).then(() =>
    unshare(boundary, signal),
  );
  const entry = { cwd, done };
  underWay.add(entry);
  await done.finally(() => underWay.delete(entry));
}

async function unshare({ cwd, write }: Boundary, signal: AbortSignal): Promise<void> {
  await nextTurn(); // The command that went before has started by then.
  // A running command could swap a folder for a link in mid-copy. Its folder was done at its start.
  const busy = busyFolders();
  if (isInsideAny(busy, cwd)) return;

  const { listings, linked } = await search(cwd, new Set([...write.denied, ...busy]));
  const pause = pauses();
  for (const file of withNamesOutside(linked)) {
    if (signal.aborted) return;
    await copy(file);
    await pause();
  }
  for (const dir of checked.keys()) if (!existsSync(dir)) checked.delete(dir);
  checked.set(cwd, listings);
}

/** Gives a function to await in a long loop, which lets the host's other work go on now and then. */
function pauses(): () => Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < sliceEnd) return;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  };
}

/** The writable files with several names, in the folders that have changed since the last search. */
async function search(cwd: string, skipped: Set<string>) {
  const known = checked.get(cwd);
  const listings = new Map<string, Listing>();
  const linked: Entry[] = [];
  const ahead = [cwd];
  const pause = pauses();
  for (let dir = ahead.pop(); dir !== undefined; dir = ahead.pop()) {
    await pause();
    const stamp = stampOf(dir);
    let listing = known?.get(dir);
    if (!stamp || stamp !== listing?.stamp) {
      listing = { stamp, folders: [] };
      for (const { path, stats } of entriesOf(dir)) {
        if (stats.isDirectory()) listing.folders.push(path);
        else if (isWritableLink(stats) && !skipped.has(path)) linked.push({ path, stats });
      }
    }
    listings.set(dir, listing);
    for (const folder of listing.folders) if (!skipped.has(folder)) ahead.push(folder);
  }
  return { listings, linked };
}

function entriesOf(dir: string): Entry[] {
  try {
    return readdirSync(dir).flatMap((name) => {
      const path = `${dir}/${name}`;
      const stats = lstatSync(path, { throwIfNoEntry: false });
      return stats ? { path, stats } : [];
    });
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ENAMETOOLONG'].includes(code)) return [];
    throw error;
  }
}

/** Git's objects and DVC's data are linked too, but read-only, and may be far too large to copy. */
function isWritableLink(stats: Stats): boolean {
  if (stats.nlink < 2 || !stats.isFile()) return false;
  const isOwn = [0, stats.uid].includes(process.getuid?.() ?? 0);
  return (stats.mode & (isOwn ? 0o222 : 0o022)) !== 0;
}

/** Links that all lie in the folder, such as those of Cargo's builds, lead nowhere else. */
function withNamesOutside(files: Entry[]): Entry[] {
  const namesFound = new Map<string, number>();
  const idOf = ({ dev, ino }: Stats) => `${dev} ${ino}`;
  for (const { stats } of files)
    namesFound.set(idOf(stats), (namesFound.get(idOf(stats)) ?? 0) + 1);
  return files.filter(({ stats }) => stats.nlink > (namesFound.get(idOf(stats)) ?? 0));
}

/** It keeps the file's time, by which Python and build tools tell that nothing has changed. */
async function copy({ path, stats }: Entry): Promise<void> {
  const draft = join(dirname(path), `.copy-${randomUUID()}`);
  try {
    if (stats.size > LARGE_FILE) await copyFile(path, draft, NEW_CLONE);
    else copyFileSync(path, draft, NEW_CLONE);
    utimesSync(draft, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    renameSync(draft, path);
  } catch (cause) {
    rmSync(draft, { force: true });
    if (!existsSync(path)) return;
    const problem = `${path} is a hard link to a file outside this folder, and could not be copied`;
    throw new Error(`${problem}: ${messageOf(cause)}`, { cause });
  }
}
