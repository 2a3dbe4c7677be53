import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Cursor, moveTo, partBefore } from './cursor';
import type { LogRecord } from './entries';
import { firstLines } from './lines';
import { listFiles, type LogFile } from './log-files';
import { lookInto, offsetOf, recordOf } from './open-file';

/** The records that lie after a cursor now. Moves the cursor past each before giving it. */
export async function* catchUp<Entry>(
  dir: string,
  cursor: Cursor,
  categories?: readonly string[],
): AsyncGenerator<LogRecord<Entry>, void> {
  for (const file of listFiles(dir, categories)) {
    let batch = nextBatch(file, cursor);
    // Going no further than the end first seen keeps one busy category from starving the others.
    const goal = batch?.mark.offset ?? 0;
    while (batch) {
      const { lines, mark, end } = batch;
      for (const line of lines) {
        moveTo(cursor, file.category, { ...mark, offset: line.end });
        yield recordOf(file.category, mark, line);
      }
      moveTo(cursor, file.category, { ...mark, offset: end });
      if (end >= Math.min(goal, mark.offset)) break;
      await nextTurn();
      batch = nextBatch(file, cursor);
    }
  }
}

function nextBatch(file: LogFile, cursor: Cursor) {
  const behind = partBefore(cursor, file);
  if (behind === 'all') return undefined;
  return lookInto(file, (snapshot) => ({
    ...firstLines(snapshot.fd, { start: offsetOf(behind, snapshot), end: snapshot.end.offset }),
    mark: snapshot.end,
  }));
}
