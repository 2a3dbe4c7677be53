import { closeSync, fstatSync, openSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { type Cursor, encodeMark, type Mark, moveTo, OPEN_FILES } from './cursor';
import type { LogRecord } from './entries';
import { endOfLines, type Line, readBytes } from './lines';
import { ifPresent } from './log-error';
import { listFiles, type LogFile } from './log-files';

const FINGERPRINT_BYTES = 256;
const FINGERPRINTS = 36 ** 4;

/** A log file at one moment. */
export interface OpenFile {
  fd: number;
  /** The end of its whole lines. */
  end: Mark;
}

/** Looks into a file, unless it is gone. It is open only during `look`, so no reader can leak it. */
export function lookInto<T>({ path, day }: LogFile, look: (file: OpenFile) => T): T | undefined {
  return ifPresent(path, () => {
    const fd = openSync(path, 'r');
    try {
      const offset = endOfLines(fd, fstatSync(fd).size);
      return look({ fd, end: { day, offset, fingerprint: fingerprintOf(fd, offset) } });
    } finally {
      closeSync(fd);
    }
  });
}

/** The first line holds a timestamp, and unlike an inode number it survives a backup. */
function fingerprintOf(fd: number, size: number): number {
  const head = readBytes(fd, 0, Math.min(size, FINGERPRINT_BYTES)).toString('latin1');
  return crc32(head.replace(/[\r\n].*/s, '')) % FINGERPRINTS;
}

/** Where a part ends in the file as it is now. One that was replaced or cut short is all new. */
export function offsetOf(part: Mark | 'all' | 'none', { end }: OpenFile): number {
  if (part === 'all') return end.offset;
  if (part === 'none') return 0;
  return part.fingerprint === end.fingerprint && part.offset <= end.offset ? part.offset : 0;
}

export function recordOf<Entry>(category: string, file: Mark, line: Line): LogRecord<Entry> {
  const id = encodeMark(category, { ...file, offset: line.start });
  return { id, category, entry: line.entry as Entry };
}

/** The cursor that has everything in the folder before it. */
export function presentEnd(dir: string): Cursor {
  const cursor: Cursor = new Map();
  for (const file of listFiles(dir).reverse()) {
    if (cursor.get(file.category)?.length === OPEN_FILES) continue;
    lookInto(file, ({ end }) => moveTo(cursor, file.category, end));
  }
  return cursor;
}
