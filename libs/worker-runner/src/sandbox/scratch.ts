import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { lstat, mkdir, readdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { fingerprint, isInside } from '@citadel/paths';
import type { Env } from '../settings';
import { linkTarget, realPath } from './paths';

/**
 * Where the commands of one folder keep temporary files and package caches. No other folder's
 * commands use it, nor the owner's, so what a worker puts there reaches nobody else.
 */
export interface Scratch {
  /** Readable. Only `tmp` and `cache` in it are writable. */
  dir: string;
  tmp: string;
  cache: string;
  /** Where Linux's sandbox also shows `cache`: the same path for every folder. */
  cacheAlias: string;
}

/** A link to the folder whose commands use the scratch folder. */
const OWNER_LINK = 'for';

/** A socket's path may have 103 bytes on macOS, and a launcher adds 51 to this folder's. */
const LONGEST_SOCKET_DIR = 52;

const tmpdirOf = ({ TMPDIR = '' }: Env) => (isAbsolute(TMPDIR) ? resolve(TMPDIR) : tmpdir());

/** The temporary folder for the sandbox itself, whose proxies listen on sockets there. */
export function socketDirOf(env: Env): string {
  const dir = tmpdirOf(env);
  return Buffer.byteLength(dir) <= LONGEST_SOCKET_DIR ? dir : '/tmp';
}

export function scratchOf(cwd: string, env: Env): Scratch {
  const root = join(realPath(tmpdirOf(env)), `confined-${process.getuid?.() ?? 0}`);
  const dir = join(root, fingerprint(cwd, 12));
  return { dir, tmp: join(dir, 'tmp'), cache: join(dir, 'cache'), cacheAlias: join(root, 'cache') };
}

/** Creates the scratch folder of `cwd`, and removes those of folders that are gone. */
export async function openScratch(cwd: string, env: Env): Promise<Scratch> {
  const scratch = scratchOf(cwd, env);
  const root = dirname(scratch.dir);
  await mkdir(root, { recursive: true, mode: 0o700 });
  const stats = await lstat(root);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
    const message = `${root} is not a folder of this user. Remove it, or set TMPDIR.`;
    throw Object.assign(new Error(message), { code: 'scratch-taken', isCitadelError: true });
  }
  for (const dir of [scratch.tmp, scratch.cache, scratch.cacheAlias]) {
    await mkdir(dir, { recursive: true });
  }
  await symlink(cwd, join(scratch.dir, OWNER_LINK)).catch(() => undefined);
  removeOrphans(root).catch(() => undefined);
  return scratch;
}

/** The folders in which commands that ran in `dir`, or beneath it, keep their caches. */
export async function scratchDirsIn(dir: string, env: Env): Promise<string[]> {
  const root = dirname(scratchOf(dir, env).dir);
  const all = (await readdir(root).catch(() => [])).map((name) => join(root, name));
  return all.filter((one) => isInside(dir, linkTarget(join(one, OWNER_LINK)) ?? '/'));
}

/** Replaces the file in one step, since another command may be reading it. */
export async function writeScratchFile(path: string, text: string): Promise<string> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, text, { flag: 'wx' });
  await rename(draft, path);
  return path;
}

async function removeOrphans(root: string): Promise<void> {
  for (const name of await readdir(root)) {
    const cwd = linkTarget(join(root, name, OWNER_LINK));
    if (cwd === undefined || existsSync(cwd)) continue;
    // A new folder at the same path then starts afresh, however long the removal takes.
    const trash = join(root, randomUUID());
    await rename(join(root, name), trash);
    await removeTree(trash);
  }
}

/** The start of a name for a folder that one sandbox uses. What a crash has left of others goes. */
export function passingDirPrefix({ dir }: Scratch): string {
  removeFrom(dir, (name) => {
    const pid = /^sandbox-(\d+)-/.exec(name)?.[1];
    return !!pid && !existsSync(`/proc/${pid}`);
  });
  return join(dir, `sandbox-${process.pid}-`);
}

/** A folder that lasts as long as this very `cwd`. A new checkout at the same path gets another. */
export async function keptDirOf({ dir }: Scratch, cwd: string): Promise<string> {
  const { ino, birthtimeNs } = await lstat(cwd, { bigint: true });
  const own = `kept-${ino}-${birthtimeNs}`;
  removeFrom(dir, (name) => name.startsWith('kept-') && name !== own);
  await mkdir(join(dir, own), { recursive: true });
  return join(dir, own);
}

function removeFrom(dir: string, isStale: (name: string) => boolean): void {
  readdir(dir)
    .then((names) => Promise.all(names.filter(isStale).map((name) => removeTree(join(dir, name)))))
    .catch(() => undefined);
}

/** Also where a command has made folders read-only. What still cannot be removed stays. */
export async function removeTree(dir: string): Promise<void> {
  const remove = () => rm(dir, { recursive: true, force: true });
  await remove()
    .catch(() => promisify(execFile)('chmod', ['-R', 'u+rwX', dir]).then(remove))
    .catch(() => undefined);
}
