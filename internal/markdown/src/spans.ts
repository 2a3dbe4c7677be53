import type { MarkedToken, Token, Tokens } from 'marked';
import { readLink, webAddress } from './links';

/** A part of a paragraph, a heading or a cell. A string is plain text. */
export type Span =
  | string
  | { type: 'code'; text: string }
  /** A web address that stands for itself. */
  | { type: 'address'; text: string; url: string }
  | { type: 'bold' | 'italic' | 'strikethrough'; spans: Span[] }
  | { type: 'link'; spans: Span[]; url: string };

const STYLES = { strong: 'bold', em: 'italic', del: 'strikethrough' } as const;

const textOfSpans = (spans: Span[]): string =>
  spans
    .map((span) => {
      if (typeof span === 'string') return span;
      return 'text' in span ? span.text : textOfSpans(span.spans);
    })
    .join('');

export function spansOf(tokens: Token[]): Span[] {
  return tokens.flatMap((token, i) => read(token as MarkedToken, tokens[i - 1]?.raw ?? ''));
}

function read(token: MarkedToken, before: string): Span | Span[] {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del':
      return emphasis(token, before);
    case 'codespan':
      return { type: 'code', text: token.text };
    case 'link':
    case 'image':
      return link(token, before);
    case 'escape':
      // Only a Markdown mark is unescaped. Any other backslash is likely part of a path or a pattern.
      return /[*_`[\]<>#|~]/.test(token.text) || /^\d+$/.test(before) ? token.text : token.raw;
    case 'br':
      return '\n';
    case 'checkbox':
      return [];
    default:
      return token.raw;
  }
}

function link(token: Tokens.Link | Tokens.Image, before: string): Span | Span[] {
  const { raw, href, title } = token;
  // A bare address stays as written, as do the brackets of `Name <a@b.example>`.
  if (!/^!?\[/.test(raw)) return webAddress(href) ? { type: 'address', text: raw, url: href } : raw;
  // `handlers[name](event)` looks like a link, but is code.
  if (/\w$/.test(before) && !href.includes('/')) return raw;
  // A reference link would repeat its long target at every use. Its definition is shown anyway.
  if (`${href}${title ?? ''}`.length > raw.length + 200) return raw;
  const spans = spansOf(token.tokens);
  const label = textOfSpans(spans);
  const { url, after = '' } = readLink(label, href);
  const shown: Span[] = url ? [{ type: 'link', spans, url }] : spans;
  return [...(label.trim() ? shown : []), after, title ? ` (${title})` : ''];
}

/** Marks that belong to code, as in `2*3*4`, `__init__.py` or a glob, stay. */
function emphasis(token: Tokens.Strong | Tokens.Em | Tokens.Del, before: string): Span | Span[] {
  const spans = spansOf(token.tokens);
  const marker = token.raw.slice(0, (token.raw.length - token.text.length) / 2);
  const isArithmetic = marker.startsWith('*') && /[a-z\d)]/i.test(before.slice(-1));
  const isDunder = marker === '__' && /^\w+$/.test(token.text);
  const isGlob = /^[./]/.test(token.text) && (token.text.endsWith('/') || before.endsWith('/'));
  if (isArithmetic || isDunder || isGlob || marker === '~') return [marker, ...spans, marker];
  return { type: STYLES[token.type], spans };
}
