import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync } from 'node:fs';
import {
  mkdir,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  statfs,
  utimes,
} from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import writeFile from 'write-file-atomic';

/*
 * Each install has a folder whose name is never used again. It counts once its record is written,
 * never changes afterwards, and is renamed before anything in it is removed. So processes need no
 * lock: a copy is whole if the record is still there when the copying has ended.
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
const HOUR_MS = 3_600_000;

/** A power cut can leave a record whose files are empty, so each process measures them once. */
const measured = new Set<string>();

export const installsIn = (cacheDir: string): string => join(cacheDir, 'installs');

export const isStillThere = ({ dir }: Stored): boolean => existsSync(join(dir, RECORD));

/** The install with this key, if there is a whole one. It is marked as used. */
export async function find(cacheDir: string, key: string): Promise<Stored | undefined> {
  for (const dir of await foldersIn(cacheDir)) {
    const stored = basename(dir).startsWith(`${key}-`) && (await recordOf(dir));
    if (!stored) continue;
    if (!measured.has(dir) && (await bytesIn(dir)) !== stored.bytes) {
      await discard(dir);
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
  await mkdir(dir);
  try {
    const contents = await fill(dir);
    if (!contents) return undefined;
    const record = { ...contents, bytes: await bytesIn(dir) };
    await writeFile(join(dir, RECORD), JSON.stringify(record));
    measured.add(dir);
    return { ...record, dir };
  } finally {
    if (!measured.has(dir)) await discard(dir);
  }
}

/** How much all installs on a disk may take: 10 GB, or less where they would crowd it. */
export function installsLimit(heldBytes: number, freeBytes: number): number {
  return Math.min(10 * GB, (heldBytes + freeBytes) / 4);
}

/**
 * Removes what crashes have left in these cache folders, and the installs that were used longest
 * ago until the rest fit the limit. One that was last used before `unusedSince` goes in any case.
 */
export async function trimInstalls(
  cacheDirs: string[],
  { unusedSince = 0, maxBytes }: { unusedSince?: number; maxBytes?: number } = {},
): Promise<void> {
  const installs = [];
  for (const dir of (await Promise.all(cacheDirs.map(foldersIn))).flat()) {
    const usedAt = (await stat(dir).catch(() => undefined))?.mtimeMs ?? 0;
    const stored = await recordOf(dir);
    if (stored) installs.push({ ...stored, usedAt });
    else if (!isBeingFilled(dir, usedAt)) await discard(dir);
  }
  if (!installs[0]) return;
  let held = installs.reduce((sum, { bytes }) => sum + bytes, 0);
  const { bavail, bsize } = await statfs(dirname(installs[0].dir));
  const limit = maxBytes ?? installsLimit(held, bavail * bsize);
  for (const { dir, bytes, usedAt } of installs.sort((a, b) => a.usedAt - b.usedAt)) {
    if (held <= limit && usedAt >= unusedSince) break;
    await discard(dir);
    held -= bytes;
  }
}

function isBeingFilled(dir: string, changedAt: number): boolean {
  const pid = Number(/^\w+-(\d+)-\w+$/.exec(basename(dir))?.[1]);
  try {
    return pid > 0 && Date.now() - changedAt < 24 * HOUR_MS && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** What cannot be removed now is left for the next trim. */
async function discard(dir: string): Promise<void> {
  measured.delete(dir);
  await remove(await setAside(dir, dirname(dir)));
}

/** Moves `path`, if it is there, to a name among `installs` that counts for nothing. */
export async function setAside(path: string, installs: string): Promise<string> {
  const trash = join(installs, `trash.${randomBytes(4).toString('hex')}`);
  await rename(path, trash).catch(() => undefined);
  return trash;
}

export const remove = (path: string): Promise<void> =>
  rm(path, { recursive: true, force: true }).catch(() => undefined);

async function foldersIn(cacheDir: string): Promise<string[]> {
  const dir = await realpath(installsIn(cacheDir)).catch(() => undefined);
  return dir ? (await readdir(dir)).map((name) => join(dir, name)) : [];
}

async function recordOf(dir: string): Promise<Stored | undefined> {
  if (basename(dir).startsWith('trash.')) return undefined;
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
