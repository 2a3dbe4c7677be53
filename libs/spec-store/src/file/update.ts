import { renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { targetOf } from '@citadel/paths';
import { acquireLock } from '../lock/lock';
import { checkFileSize } from './cache';
import { makeFolder, syncFolder, writeFailure, writeReplacement } from './durable';

/** Replaces the file's bytes. `onVisible` runs in the very tick in which readers can see them. */
export type Replace = (bytes: Buffer, onVisible: () => void) => Promise<void>;

/** Runs `update` while no other writer can. Its `replace` is atomic and durable. */
export async function updateFile<T>(
  file: string,
  lockWaitMs: number,
  update: (replace: Replace) => Promise<T>,
): Promise<T> {
  try {
    const target = targetOf(file);
    await makeFolder(dirname(target));
    const lock = await acquireLock(target, lockWaitMs);
    try {
      return await update(async (bytes, onVisible) => {
        checkFileSize(file, bytes.length);
        try {
          await writeReplacement(lock.temporary, target, bytes);
          lock.assertHeld();
          renameSync(lock.temporary, target);
        } catch (error) {
          rmSync(lock.temporary, { force: true });
          throw error;
        }
        onVisible();
        await syncFolder(dirname(target));
      });
    } finally {
      lock.release();
    }
  } catch (error) {
    throw writeFailure(file, error);
  }
}
