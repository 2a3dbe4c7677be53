import type { Span, Table } from '@citadel/markdown';
import { bold, join, lines, paragraphs, pre, type Rich } from './rich';

/** About how many monospaced characters a phone shows on a line. */
const PHONE_COLUMNS = 36;
const MAX_LABEL_LENGTH = 80;
const ONE_COLUMN_EACH = /^[ -~\u00a0-\u02ff\u0370-\u0482\u2010-\u2027]*$/;

/** A grid where one fits a phone, and otherwise a short record for each row. */
export function table(given: Table, inline: (spans: Span[]) => Rich): Rich {
  const header = given.header.map(inline);
  // Each record repeats the column headings, so very long ones would bury the values.
  if (header.some(({ text }) => text.length > MAX_LABEL_LENGTH)) return pre(given.source);
  const rows = given.rows.map((row) => row.map(inline));
  return grid([header, ...rows], given.align) ?? records(header, rows);
}

function grid(rows: Rich[][], align: Table['align']): Rich | undefined {
  const widths = align.map((_, i) => Math.max(...rows.map((row) => row[i]?.text.length ?? 0)));
  const fits = widths.reduce((sum, width) => sum + width + 2, -2) <= PHONE_COLUMNS;
  if (!fits || !rows.flat().every(suitsGrid)) return undefined;
  const pad = ({ text }: Rich, i: number) =>
    align[i] === 'right' ? text.padStart(widths[i] ?? 0) : text.padEnd(widths[i] ?? 0);
  const drawn = rows.map((row) => row.map(pad).join('  ').trimEnd());
  return pre(drawn.toSpliced(1, 0, widths.map((width) => '─'.repeat(width)).join('  ')).join('\n'));
}

const suitsGrid = ({ text, entities }: Rich) =>
  ONE_COLUMN_EACH.test(text) &&
  entities.every(({ type }) => type !== 'text_link' && type !== 'strikethrough');

function records(header: Rich[], rows: Rich[][]): Rich {
  const field = (cell: Rich, i: number) => {
    const labelled = cell.text && join([header[i], cell], ': ');
    return i === 0 ? bold(labelled) : labelled;
  };
  const unused = header.filter((_, i) => !rows.some((row) => row[i]?.text));
  return paragraphs(...rows.map((row) => lines(...row.map(field))), join(unused, ' · '));
}
