import { createHash } from 'node:crypto';
import fs, { type Stats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { decodeNames, encodeNames } from '../git/names';

export const MB = 1024 * 1024;

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, S_IFMT, S_IFLNK } = fs.constants;

export const isLink = (mode: number): boolean => (mode & S_IFMT) === S_IFLNK;

/** Differs whenever a file has been written, replaced or given another mode. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string =>
  `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

/** The part of a stamp that a rename keeps. */
export const identityOf = (stamp: string): string => stamp.slice(0, stamp.lastIndexOf(' '));

/** The name that git gives these bytes, so that a file compares with what is committed. */
export const objectName = (bytes: Buffer, format: string): string =>
  createHash(format).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

/** The folders above `path`, outermost first. */
export function parentsOf(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' ? [] : [...parentsOf(parent), parent];
}

/** For loops of synchronous file calls, which are far quicker but must leave time for other work. */
export async function* inSlices<T>(items: Iterable<T>): AsyncGenerator<T> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since < 10) continue;
    await nextTurn();
    since = performance.now();
  }
}

/** Reads a folder that a worker can write, and so follows no link in it. Good for one look. */
export class Folder {
  /** The mode of each folder met so far. A link, a file or a gap has none. */
  readonly #modes = new Map<string, number | undefined>();

  constructor(readonly dir: string) {}

  locate(path: string): Buffer {
    return encodeNames(join(this.dir, path));
  }

  /** Nothing, if a link or a file stands where a folder above it should. */
  stat(path: string): Stats | undefined {
    const parent = posix.dirname(path);
    if (parent !== '.' && this.folderMode(parent) === undefined) return undefined;
    return unlessUnreadable(() => fs.lstatSync(this.locate(path), { throwIfNoEntry: false }));
  }

  /** As `stat`, for files and links alone. */
  file(path: string): Stats | undefined {
    const stats = this.stat(path);
    return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
  }

  /** Whether each folder above `path` is a real one, or can be made. */
  isFree(path: string): boolean {
    return parentsOf(path).every((parent) => this.stat(parent)?.isDirectory() ?? true);
  }

  folderMode(path: string): number | undefined {
    if (!this.#modes.has(path)) {
      const stats = this.stat(path);
      this.#modes.set(path, stats?.isDirectory() ? stats.mode : undefined);
    }
    return this.#modes.get(path);
  }

  /** A file's bytes, or a link's target. */
  async read(path: string, stats = this.file(path)): Promise<Buffer | undefined> {
    if (!stats) return undefined;
    const file = this.locate(path);
    if (stats.isSymbolicLink()) return unlessUnreadable(() => fs.readlinkSync(file, 'buffer'));
    const flag = O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
    if (stats.size > MB) return readFile(file, { flag }).catch(() => undefined);
    const handle = unlessUnreadable(() => fs.openSync(file, flag));
    if (handle === undefined) return undefined;
    try {
      return fs.readFileSync(handle);
    } finally {
      fs.closeSync(handle);
    }
  }

  /** The files and links under `folder`, found only as they are asked for. */
  *walk(folder: string, enters: (path: string) => boolean = () => true): Generator<string> {
    if (folder && this.folderMode(folder) === undefined) return;
    const options = { withFileTypes: true, encoding: 'latin1' } as const;
    for (const entry of unlessUnreadable(() => fs.readdirSync(this.locate(folder), options)) ??
      []) {
      const path = posix.join(folder, decodeNames(Buffer.from(entry.name, 'latin1')));
      if (entry.isFile() || entry.isSymbolicLink()) yield path;
      else if (entry.isDirectory() && enters(path)) yield* this.walk(path, enters);
    }
  }
}

/** Any other fault, such as too many open files, must not pass for a missing file. */
function unlessUnreadable<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (/^(ENOENT|ENOTDIR|EACCES|EPERM|ELOOP|ENAMETOOLONG)$/.test(code)) return undefined;
    throw error;
  }
}
