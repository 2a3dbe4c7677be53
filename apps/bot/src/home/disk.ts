import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { scratchDirsIn } from '@citadel/worker-runner';
import { size } from '../text/units';
import type { Database } from './database';
import type { Home } from './home';
import { StoredValue } from './stored-value';

/** The bytes that Citadel holds outside the projects. */
export interface DiskUse {
  /** With what their commands keep in the temporary folder. */
  workCopies: number;
  caches: number;
  /** Snapshots, threads, the database and what the owner has sent. */
  rest: number;
}

export const totalOf = (use: DiskUse): number => use.workCopies + use.caches + use.rest;

export const describeDisk = (use: DiskUse): string =>
  `${size(totalOf(use))}: ${size(use.workCopies)} in work copies, ${size(use.caches)} in caches`;

/** Measuring takes seconds, so the chat shows what housekeeping last found. */
export const lastDiskUse = (db: Database) => new StoredValue<DiskUse>(db, 'disk use');

export async function measureDisk(home: Home, env: NodeJS.ProcessEnv): Promise<DiskUse> {
  const withScratch = async (dir: string) => bytesIn([dir, ...(await scratchDirsIn(dir, env))]);
  return {
    workCopies: await withScratch(home.work),
    caches: (await withScratch(home.cache)) + (await withScratch(join(home.dir, 'runner'))),
    rest: await bytesIn([home.private, home.files, home.agents]),
  };
}

/** `du` fails at a folder that is missing or goes meanwhile, and still counts the others. */
function bytesIn(dirs: string[]): Promise<number> {
  return new Promise((resolve) => {
    execFile('du', ['-skc', ...dirs], (_, output) =>
      resolve(1024 * Number(/(\d+)\s+\S+\s*$/.exec(output)?.[1] ?? 0)),
    );
  });
}
