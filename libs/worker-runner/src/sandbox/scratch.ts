import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { lstat, mkdir, readdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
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
}

const OWNER_LINK = 'for';

function scratchOf(cwd: string): Scratch {
  // Short, since the path of a socket in it may have about 100 bytes.
  const name = createHash('sha256').update(cwd).digest('hex').slice(0, 12);
  const dir = join(realPath(tmpdir()), `confined-${process.getuid?.() ?? 0}`, name);
  return { dir, tmp: join(dir, 'tmp'), cache: join(dir, 'cache') };
}

/** Creates it, and clears away those whose folders are gone. */
export async function openScratch(cwd: string): Promise<Scratch> {
  const scratch = scratchOf(cwd);
  const root = dirname(scratch.dir);
  await mkdir(root, { recursive: true, mode: 0o700 });
  const stats = await lstat(root);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
    const message = `${root} is not a folder of this user. Remove it, or set TMPDIR.`;
    throw Object.assign(new Error(message), { code: 'scratch-taken' });
  }
  for (const dir of [scratch.tmp, scratch.cache]) await mkdir(dir, { recursive: true });
  await symlink(cwd, join(scratch.dir, OWNER_LINK)).catch(() => undefined);
  removeOrphans(root).catch(() => undefined);
  return scratch;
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
    const doomed = join(root, randomUUID());
    await rename(join(root, name), doomed);
    await rm(doomed, { recursive: true, force: true });
  }
}
