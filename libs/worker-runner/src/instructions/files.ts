import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  statSync,
} from 'node:fs';
import { linkTarget, realPath } from '../sandbox/paths';

const MAX_BYTES = 200_000;

export const statsOf = (path: string) => attempt(() => statSync(path, { throwIfNoEntry: false }));

export const namesIn = (dir: string): string[] =>
  (statsOf(dir)?.isDirectory() && attempt(() => readdirSync(dir))) || [];

/** Differs once the file has changed, come or gone. */
export function stampOf(path: string): string {
  const stats = statsOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
}

/** Opens first and checks after, so that a link which a command swaps in gains nothing. */
export function readText(path: string): { text: string; isCut: boolean } | undefined {
  const file = attempt(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (file === undefined) return undefined;
  try {
    const opened = linkTarget(`/proc/self/fd/${file}`) ?? realPath(path);
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, MAX_BYTES));
    if (opened !== path || !attempt(() => readSync(file, bytes))) return undefined;
    const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
    const text = new TextDecoder(encoding).decode(bytes).replaceAll(/\r\n?/g, '\n').trim();
    return text.includes('\0') ? undefined : { text, isCut: size > MAX_BYTES };
  } finally {
    closeSync(file);
  }
}

/** What cannot be looked at holds no instructions. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
