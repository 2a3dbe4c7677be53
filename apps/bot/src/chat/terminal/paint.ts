import { styleText } from 'node:util';
import { oneLine } from '@citadel/plain-text';
import { clean } from '../../text/clean';
import { spellOutLinks } from '../../text/links';
import { isQuote } from '../../text/nest';
import { endOf, rewriteMatches } from '../../text/rewrite';
import { bold, join, lines, type Entity, type Rich } from '../../text/rich';
import type { Choice } from './choices';

const FORMATS = {
  bold: 'bold',
  italic: 'italic',
  strikethrough: 'strikethrough',
  code: 'cyan',
  pre: 'cyan',
  blockquote: 'gray',
  expandable_blockquote: 'gray',
  text_link: 'underline',
} as const satisfies Record<Entity['type'], Parameters<typeof styleText>[0]>;

/** Text for a terminal. Its only escape sequences are our styles, and none outlasts its line. */
export function paint(source: Rich, colour: boolean): string {
  const { text, entities } = ruleQuotes(clean(spellOutLinks(source)));
  if (!colour) return text;
  const edges = new Set([0, ...entities.flatMap((entity) => [entity.offset, endOf(entity)])]);
  const runs = [...edges]
    .sort((a, b) => a - b)
    .map((start, i, starts) => {
      const formats = entities
        .filter((entity) => entity.offset <= start && start < endOf(entity))
        .map(({ type }) => FORMATS[type]);
      const run = text.slice(start, starts[i + 1]);
      return run.replace(/.+/g, (line) => styleText(formats, line, { validateStream: false }));
    });
  return runs.join('');
}

/** A keyboard as rows of numbered choices. */
export function menu(rows: Choice[][]): Rich {
  const entry = ({ number, label }: Choice) =>
    join([bold(`[${number}]`), oneLine(label, 200)], ' ');
  return lines(...rows.map((row) => join(row.map(entry), '   ')));
}

function ruleQuotes(source: Rich): Rich {
  const quotes = source.entities.filter(isQuote);
  if (quotes.length === 0) return source;
  return rewriteMatches(source, /^/gm, (_, index) =>
    quotes.some((quote) => quote.offset <= index && index < endOf(quote)) ? '│ ' : '',
  );
}
