import { findFences, openTableHead, type Fence } from '@citadel/markdown';
import { graphemeCut } from '@citadel/plain-text';
import { markdown } from './markdown';
import { lines, type Rich } from './rich';
import { split } from './split';

/** Below Telegram's limits, to leave room for a heading in the same message. */
const LIMIT = 3500;
const MAX_ENTITIES = 90;
/** How far before the cut to look for a table's head or a grapheme's start. */
const LOOK_BACK = 8000;

/** The end of an answer that is still being written, as one piece. It may be empty. */
export function preview(source: string): Rich {
  const fences = findFences(source).filter(({ end }) => end > source.length - 2 * LIMIT);
  // Rendering can add text, or too many entities; then a shorter end has to do.
  for (let length = LIMIT - 100; ; length = Math.floor(length * 0.7)) {
    const start = tailStart(source, length);
    const pieces = split(lines(start > 0 && '…', markdown(tail(source, start, fences))), LIMIT);
    const last = pieces.at(-1) ?? lines();
    if (pieces.length <= 1 && last.entities.length <= MAX_ENTITIES) return last;
    if (length === 0) return last;
  }
}

/** Where the last `length` units start, moved on to a line or a word if one is near. */
function tailStart(source: string, length: number): number {
  const earliest = source.length - length;
  if (earliest <= 0) return 0;
  const near = source.slice(earliest, earliest + length / 4);
  const skipped = near.indexOf('\n') + 1 || near.indexOf(' ') + 1;
  return graphemeCut(source, Math.max(0, earliest - LOOK_BACK), earliest + skipped);
}

/** The source from `start` on, as Markdown that stands alone. */
function tail(source: string, start: number, fences: Fence[]): string {
  let text = openTableHead(source.slice(Math.max(0, start - LOOK_BACK), start));
  let copied = start;
  for (const fence of fences) {
    if (fence.end <= start) continue;
    if (/^spec\b/i.test(fence.info)) {
      text += `${source.slice(copied, fence.start)}\n\n_Drafting a spec…_\n\n`;
      copied = fence.end;
    } else if (fence.start < start) {
      const body = source.slice(Math.max(start, fence.bodyStart), fence.bodyEnd).trimEnd();
      const marker = fence.marker.slice(0, LIMIT);
      text = `${marker}${fence.info.slice(0, 32)}\n${body}\n${marker}\n`;
      copied = fence.end;
    }
  }
  return text + source.slice(copied);
}
