import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';

const TRASH = 'trash-';

/** A command may have left folders that are read-only. */
const DELETE = 'rm -rf -- "$0" || { chmod -R u+rwX -- "$0"; rm -rf -- "$0"; }';

/**
 * Takes a folder away at once, however many files it has: it moves into `cacheDir`, where a process
 * of its own deletes it. With no `cacheDir` on the same disk, it is deleted in place.
 */
export async function throwAway(dir: string, cacheDir: string | undefined): Promise<void> {
  const trash = cacheDir && (await moveInto(cacheDir, dir, TRASH + randomUUID()));
  if (!trash) return rm(dir, { recursive: true, force: true, maxRetries: 3 });
  startDeleting(trash).unref();
}

/** Whether an entry of a cache folder has been thrown away. A crash may have ended its deletion. */
export const isTrash = (name: string): boolean => name.startsWith(TRASH);

/** What cannot be deleted now stays, for a later try. */
export function deleteNow(path: string): Promise<void> {
  return new Promise((done) => startDeleting(path).on('close', () => done()));
}

function startDeleting(path: string): ChildProcess {
  const env = { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' };
  const child = spawn('/bin/sh', ['-c', DELETE, resolve(path)], { cwd: '/', env, stdio: 'ignore' });
  return child.on('error', () => undefined);
}

/** Resolves to the new path, or to `undefined` if `dir` is gone or lies on another disk. */
export async function moveInto(cacheDir: string, dir: string, name: string) {
  const path = join(cacheDir, name);
  try {
    await mkdir(cacheDir, { recursive: true, mode: 0o700 });
    await rename(dir, path);
    return path;
  } catch {
    return undefined;
  }
}
