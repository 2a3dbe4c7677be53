import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync } from 'node:fs';
import { mkdir, readdir, readFile, realpath, rm, stat, statfs, utimes } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { DAY_MS } from '@citadel/trusted-clock';
import writeFile from 'write-file-atomic';
import { throwAway } from '../git/trash';

/*
 * Each install has a folder whose name is never used again. It counts once its record is written,
 * never changes afterwards, and loses its record before anything else is removed. So processes need
 * no lock: a copy is whole if the record is still there when the copying has ended.
 */

/** What an install says of itself. */
export interface Contents {
  /** The folders of which each copy gets its own, from the repository's top. */
  made: string[];
  /** The sandbox's folder for caches, as it was called then. */
  cache: string;
}

export interface Stored extends Contents {
  dir: string;
  /** Of all its files. */
  bytes: number;
}

const RECORD = 'install.json';
const GB = 1e9;

/** A power cut can leave a record whose files are empty, so each process measures them once. */
const measured = new Set<string>();
/** The installs that this process is making. */
const filling = new Set<string>();

export const installsIn = (cacheDir: string): string => join(cacheDir, 'installs');

export const isStillThere = ({ dir }: Stored): boolean => existsSync(join(dir, RECORD));

/** The install with this key, if there is a whole one. It is marked as used. */
export async function find(cacheDir: string, key: string): Promise<Stored | undefined> {
  for (const dir of await foldersIn(cacheDir)) {
    const stored = basename(dir).startsWith(`${key}-`) && (await recordOf(dir));
    if (!stored) continue;
    if (!measured.has(dir) && (await bytesIn(dir)) !== stored.bytes) {
      await discard(cacheDir, dir);
      continue;
    }
    measured.add(dir);
    await utimes(dir, new Date(), new Date());
    return stored;
  }
  return undefined;
}

/** Has `fill` make an install in a new folder. If it gives no contents, nothing is kept. */
export async function add(
  cacheDir: string,
  key: string,
  fill: (dir: string) => Promise<Contents | undefined>,
): Promise<Stored | undefined> {
  await mkdir(installsIn(cacheDir), { recursive: true, mode: 0o700 });
  const name = `${key}-${process.pid}-${randomBytes(4).toString('hex')}`;
  const dir = join(await realpath(installsIn(cacheDir)), name);
  filling.add(dir);
  try {
    await mkdir(dir);
    const contents = await fill(dir);
    if (!contents) return undefined;
    const record = { ...contents, bytes: await bytesIn(dir) };
    await writeFile(join(dir, RECORD), JSON.stringify(record));
    measured.add(dir);
    return { ...record, dir };
  } finally {
    if (!measured.has(dir)) await discard(cacheDir, dir);
    filling.delete(dir);
  }
}

/** How much all installs on a disk may take: 10 GB, or less where they would crowd it. */
export function installsLimit(heldBytes: number, freeBytes: number): number {
  return Math.min(10 * GB, (heldBytes + freeBytes) / 4);
}

export interface TrimOptions {
  /** What was last used before this time, in milliseconds since 1970, goes in any case. */
  unusedSince?: number;
  /** For all installs together. Default: 10 GB, or less where they would crowd the disk. */
  maxBytes?: number;
}

/** Removes the installs that were never finished, and those used longest ago until the rest fit. */
export async function trimInstalls(
  cacheDirs: string[],
  { unusedSince = 0, maxBytes }: TrimOptions = {},
): Promise<void> {
  const installs = [];
  for (const cacheDir of cacheDirs) {
    for (const dir of await foldersIn(cacheDir)) {
      const usedAt = (await stat(dir).catch(() => undefined))?.mtimeMs ?? 0;
      // Asked first, since it may be finished while its record is looked for.
      const isUnderWay = isBeingFilled(dir, usedAt);
      const stored = await recordOf(dir);
      if (stored) installs.push({ ...stored, cacheDir, usedAt });
      else if (!isUnderWay) await discard(cacheDir, dir);
    }
  }
  if (!installs[0]) return;
  let held = installs.reduce((sum, { bytes }) => sum + bytes, 0);
  const { bavail, bsize } = await statfs(dirname(installs[0].dir));
  const limit = maxBytes ?? installsLimit(held, bavail * bsize);
  for (const { cacheDir, dir, bytes, usedAt } of installs.sort((a, b) => a.usedAt - b.usedAt)) {
    if (held <= limit && usedAt >= unusedSince) break;
    await discard(cacheDir, dir);
    held -= bytes;
  }
}

/** In a container, a process that crashed had the very id that this one has. */
function isBeingFilled(dir: string, changedAt: number): boolean {
  const pid = Number(/^\w+-(\d+)-\w+$/.exec(basename(dir))?.[1]);
  if (pid === process.pid) return filling.has(dir);
  try {
    return pid > 0 && Date.now() - changedAt < DAY_MS && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** What cannot be removed now is left for the next trim. */
async function discard(cacheDir: string, dir: string): Promise<void> {
  measured.delete(dir);
  await rm(join(dir, RECORD), { force: true })
    .then(() => throwAway(dir, cacheDir))
    .catch(() => undefined);
}

async function foldersIn(cacheDir: string): Promise<string[]> {
  const dir = await realpath(installsIn(cacheDir)).catch(() => undefined);
  return dir ? (await readdir(dir)).map((name) => join(dir, name)) : [];
}

async function recordOf(dir: string): Promise<Stored | undefined> {
  try {
    return { ...(JSON.parse(await readFile(join(dir, RECORD), 'utf8')) as Stored), dir };
  } catch {
    return undefined;
  }
}

/** Of the files in an install's folders, and so without its record. */
async function bytesIn(install: string): Promise<number> {
  let bytes = 0;
  const ahead = [install];
  for (let dir = ahead.pop(); dir !== undefined; dir = ahead.pop()) {
    for (const entry of await readdir(dir, { withFileTypes: true })) {
      const path = `${dir}/${entry.name}`;
      if (entry.isDirectory()) ahead.push(path);
      else if (dir !== install) bytes += lstatSync(path).size;
    }
  }
  return bytes;
}
