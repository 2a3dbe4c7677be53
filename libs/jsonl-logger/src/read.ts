import { setImmediate as nextTurn } from 'node:timers/promises';
import { decodeCursor, encodeCursor, type Mark, partBefore } from './cursor';
import type { LogEntry, LogRecord } from './entries';
import { lastLines } from './lines';
import { LogError } from './log-error';
import { checkCategory, listFiles, type LogFile } from './log-files';
import { lookInto, offsetOf, recordOf } from './open-file';

export interface ReadOptions {
  /** The most records to give; 100 by default. `Infinity` gives all. */
  limit?: number | undefined;
  /** A page's `older`, or any other cursor: gives exactly what `follow` from there leaves out. */
  before?: string | undefined;
}

export interface LogPage<Entry = LogEntry> {
  /** Oldest first. */
  records: LogRecord<Entry>[];
  /** Present if there are older records: pass it as `before` to get them. */
  older?: string;
}

/** The part of a file that lies before a cursor. */
interface Part {
  file: LogFile;
  upTo: Mark | 'all';
}

/** Reads backwards from the end, so the time depends on the page and not on the log. */
export async function readPage<Entry>(
  dir: string,
  category: string,
  { limit = 100, before }: ReadOptions,
): Promise<LogPage<Entry>> {
  checkCategory(category);
  if (!(limit >= 1)) throw new LogError('bad-option', `limit must be 1 or more, not ${limit}`);
  const parts = partsBefore(listFiles(dir, [category]), before);
  const newestFirst: LogRecord<Entry>[] = [];

  for (let part = parts.pop(); part; part = parts.pop()) {
    const { file, upTo } = part;
    const batch = lookInto(file, (snapshot) => ({
      ...lastLines(snapshot.fd, { start: 0, end: offsetOf(upTo, snapshot) }),
      mark: snapshot.end,
    }));
    if (!batch) continue;

    for (const line of batch.lines.reverse()) {
      if (newestFirst.length + 1 > limit) {
        const marks = [...endOfLast(parts), { ...batch.mark, offset: line.end }];
        const older = encodeCursor(new Map([[category, marks]]));
        return { records: newestFirst.reverse(), older };
      }
      newestFirst.push(recordOf(category, batch.mark, line));
    }
    if (batch.start > 0) parts.push({ file, upTo: { ...batch.mark, offset: batch.start } });
    await nextTurn();
  }
  return { records: newestFirst.reverse() };
}

function partsBefore(files: LogFile[], before: string | undefined): Part[] {
  const cursor = before === undefined ? undefined : decodeCursor(before);
  return files.flatMap((file) => {
    const upTo = cursor ? partBefore(cursor, file) : 'all';
    return upTo === 'none' ? [] : { file, upTo };
  });
}

/** The mark, if any, at which the newest of these parts ends. */
function endOfLast(parts: Part[]): Mark[] {
  for (const { file, upTo } of parts.toReversed()) {
    const mark = upTo === 'all' ? lookInto(file, ({ end }) => end) : upTo;
    if (mark) return [mark];
  }
  return [];
}
