import { graphemeCut } from '@citadel/plain-text';
import { rewrite } from '../text/rewrite';
import { type Part, type Rich, toRich } from '../text/rich';

/** About what a phone shows of a message's width. */
const COLUMNS = 40;
/** One line of a phone: up to the last word that fits, or all that fits of a longer word. */
const LINE = new RegExp(`.{0,${COLUMNS}}(?:\\n|$)|.{1,${COLUMNS}} |.{1,${COLUMNS}}`, 'gu');
/** Cut shorter than this, a row says too little. */
const LEAST_HEIGHT = 2;

/** Where each line starts once a phone has wrapped the text. */
const lineStarts = ({ text }: Rich) =>
  [...text.matchAll(LINE)].map(({ index }) => index).filter((index) => index < text.length);

export const heightOf = (text: Rich): number => lineStarts(text).length;

/**
 * Fits rows into `room` lines. The tallest are cut first, and then the last are left out, so give
 * the most important first. `rest` has the whole text of each row that was cut or left out.
 */
export function fit(parts: Part[], room: number): { shown: Rich[]; rest: Rich[] } {
  const rows = parts.flatMap((part) => (part ? toRich(part) : [])).filter(({ text }) => text);
  const heights = rows.map(heightOf);
  const total = (most: number) => heights.reduce((sum, height) => sum + Math.min(height, most), 0);
  let most = room;
  while (most > LEAST_HEIGHT && total(most) > room) most--;
  while (total(most) > room) heights.pop();
  let spare = room - total(most);
  const granted = heights.map((height) => {
    const extra = Math.min(spare, Math.max(0, height - most));
    spare -= extra;
    return Math.min(height, most) + extra;
  });
  return {
    shown: rows.slice(0, granted.length).map((row, at) => cut(row, granted[at] ?? most)),
    rest: rows.filter((row, at) => heightOf(row) > (granted[at] ?? 0)),
  };
}

function cut(row: Rich, height: number): Rich {
  const [last = 0, next] = lineStarts(row).slice(height - 1);
  if (next === undefined) return row;
  const end = graphemeCut(row.text, last, Math.min(next, last + COLUMNS - 1));
  const start = row.text.slice(0, end).trimEnd().length;
  return rewrite(row, [{ start, end: row.text.length, text: '…' }]);
}
