import { bestCut } from '@citadel/plain-text';
import { findFences } from './fences';

/** The lexer is quadratic on some input, so it never gets much more than this at once. */
const SECTION_LENGTH = 8000;
const TABLE_HEAD = /^\|.{1,500}\n\|[ :|-]{1,500}\n/;

export type Section =
  /** `gap` is the whitespace that parts it from the next section. */
  | { kind: 'markdown'; source: string; gap: string }
  | { kind: 'code'; body: string; info: string; gap: string };

/** Cuts a source into parts that can be rendered alone. */
export function* sections(source: string): Generator<Section> {
  const fences = findFences(source);
  let next = 0;
  let head = '';
  for (let start = 0; start < source.length;) {
    let end = bestCut(source, start, start + SECTION_LENGTH);
    while ((fences[next]?.end ?? Infinity) <= end) next++;
    const fence = fences[next];
    if (fence && fence.start <= start) {
      const body = source.slice(fence.bodyStart, fence.bodyEnd).trimEnd();
      yield { kind: 'code', body, info: fence.info, gap: '\n\n' };
      start = fence.end;
      continue;
    }
    if (fence) end = Math.min(end, fence.start);
    const part = head + source.slice(start, end);
    yield { kind: 'markdown', source: part, gap: part.slice(part.trimEnd().length).slice(-2) };
    head = source[end] === '|' ? openTableHead(part) : '';
    start = end;
  }
}

/** The first two lines of the table that `source` ends in, which its further rows need. */
export function openTableHead(source: string): string {
  if (!source.endsWith('\n')) return '';
  const lines = source.slice(0, -1).split('\n');
  const first = lines.findLastIndex((line) => !line.startsWith('|')) + 1;
  return TABLE_HEAD.exec(`${lines.slice(first, first + 2).join('\n')}\n`)?.[0] ?? '';
}
