import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './repository';

const LONGEST_POINTER = 1024;
const POINTER = /^version \S+\n(?:ext-.*\n)*oid sha256:([\da-f]{64})\n/;

const storeOf = ({ commonDir }: Repository) => join(commonDir, 'lfs/objects');

export const usesLfs = (repository: Repository): boolean => existsSync(storeOf(repository));

/** The file that `blob` stands for, if it is a Git LFS pointer whose content is on this machine. */
export function lfsFileOf(repository: Repository, blob: Buffer): string | undefined {
  const id = blob.length < LONGEST_POINTER ? POINTER.exec(blob.toString())?.[1] : undefined;
  const file = id && join(storeOf(repository), id.slice(0, 2), id.slice(2, 4), id);
  return file && existsSync(file) ? file : undefined;
}
