import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { sections } from './sections';
import { spansOf, type Span } from './spans';

/** Quotes and lists nested this deep are slow to parse, and are shown as written. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){24}/m;
/** So is a table this wide: the lexer pads every row to the full width, however short the row. */
const TOO_WIDE = /(?:\|[ \t:]*-+[ \t:]*){32}/;
const MAX_INLINE_DEPTH = 8;

export type Block =
  | { type: 'paragraph' | 'heading'; spans: Span[] }
  /** `caption` is what follows the fence if that is more than a language, such as a file name. */
  | { type: 'code'; text: string; language?: string; caption?: string }
  | { type: 'quote'; blocks: Block[] }
  | { type: 'list'; items: ListItem[]; loose: boolean }
  | Table
  | { type: 'rule' };

export interface ListItem {
  /** Absent for a bullet. */
  number?: string;
  /** Set for a task. */
  box?: '☑' | '☐';
  blocks: Block[];
}

export interface Table {
  type: 'table';
  header: Span[][];
  rows: Span[][][];
  align: Tokens.Table['align'];
  source: string;
}

/**
 * Reads Markdown as its writer meant it, in linear time. What has no safe reading stays as written.
 * A long source comes in parts, each with the whitespace that follows it.
 */
export function parseMarkdown(source: string): { blocks: Block[]; gap: string }[] {
  return Array.from(sections(source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n')), (section) => ({
    blocks: section.kind === 'code' ? [code(section.body, section.info)] : parse(section.source),
    gap: section.gap,
  }));
}

const asWritten = (text: string): Block[] => (text ? [{ type: 'paragraph', spans: [text] }] : []);

function parse(section: string): Block[] {
  const source = section.trimEnd();
  if (TOO_DEEP.test(source) || TOO_WIDE.test(source)) return asWritten(source);
  try {
    return blocksOf(new ShallowLexer().lex(source));
  } catch {
    return asWritten(source);
  }
}

/** Gives up on deeply nested emphasis, where each level would scan the whole text again. */
class ShallowLexer extends Lexer {
  #depth = 0;

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    if (++this.#depth > MAX_INLINE_DEPTH) throw new RangeError('Emphasis is nested too deeply');
    const found = super.inlineTokens(source, tokens);
    this.#depth--;
    return found;
  }
}

const blocksOf = (tokens: Token[]): Block[] => tokens.flatMap((one) => read(one as MarkedToken));

function read(token: MarkedToken): Block | Block[] {
  switch (token.type) {
    case 'paragraph':
    case 'text':
      return { type: 'paragraph', spans: token.tokens ? spansOf(token.tokens) : [token.raw] };
    case 'heading':
      return { type: 'heading', spans: spansOf(token.tokens) };
    case 'code':
      return code(token.text, token.lang);
    case 'blockquote':
      return { type: 'quote', blocks: blocksOf(token.tokens) };
    case 'list':
      return { type: 'list', items: itemsOf(token), loose: token.loose };
    case 'table':
      return table(token);
    case 'hr':
      return { type: 'rule' };
    case 'checkbox':
      return [];
    default:
      return asWritten(token.raw.trim());
  }
}

function code(text: string, info = ''): Block {
  const isLanguage = text.trim() !== '' && /^[\w#+.-]{1,32}$/.test(info);
  return isLanguage
    ? { type: 'code', text, language: info }
    : { type: 'code', text, caption: info };
}

/** Numbers stay as written, so that they can be referred to, unless all are 1. */
function itemsOf({ items }: Tokens.List): ListItem[] {
  const numbers = items.map(({ raw }) => /^\s*(\d+)/.exec(raw)?.[1]);
  const allOnes = numbers.every((number) => number === '1');
  return items.map(({ task, checked, tokens }, i) => ({
    number: allOnes ? String(i + 1) : numbers[i],
    box: task ? (checked ? '☑' : '☐') : undefined,
    blocks: blocksOf(tokens),
  }));
}

function table(token: Tokens.Table): Block {
  const source = token.raw.trimEnd();
  if (hasExtraCells(token)) return code(source);
  const cells = (row: Tokens.TableCell[]) => row.map((cell) => spansOf(cell.tokens));
  const { header, rows, align } = token;
  return { type: 'table', header: cells(header), rows: rows.map(cells), align, source };
}

/** The lexer drops the cells that have no heading, as when a cell holds a bare `|`. */
function hasExtraCells({ raw, header }: Tokens.Table): boolean {
  return raw.split('\n').some((line) => {
    const row = line.replace(/\\./g, '_').trim();
    return row.replace(/^\||\|$/g, '').split('|').length > header.length;
  });
}
