import type { MarkedToken, Token, Tokens } from 'marked';
import { link } from '../links';
import { code, join, styled, type Rich, type Text } from '../rich';

const STYLES = { strong: 'bold', em: 'italic', del: 'strikethrough' } as const;

/** Renders the tokens within a paragraph, a heading or a cell. */
export function inline(tokens: Token[]): Rich {
  return join(tokens.map((token, i) => span(token as MarkedToken, tokens[i - 1]?.raw ?? '')));
}

function span(token: MarkedToken, before: string): Text {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del':
      return emphasis(token, before);
    case 'codespan':
      return code(token.text);
    case 'link':
    case 'image': {
      // Telegram finds bare addresses by itself, and the brackets of `Name <a@b.example>` stay.
      if (!/^!?\[/.test(token.raw)) return token.raw;
      // `handlers[name](event)` looks like a link, but is code.
      if (/\w$/.test(before) && !token.href.includes('/')) return token.raw;
      // A reference link would repeat its long target at every use. Its definition is shown anyway.
      if (`${token.href}${token.title ?? ''}`.length > token.raw.length + 200) return token.raw;
      return join([link(inline(token.tokens), token.href), token.title && ` (${token.title})`]);
    }
    case 'escape':
      // Only a Markdown mark is unescaped. Any other backslash is likely part of a path or a pattern.
      return /[*_`[\]<>#|~]/.test(token.text) || /^\d+$/.test(before) ? token.text : token.raw;
    case 'br':
      return '\n';
    case 'checkbox':
      return '';
    default:
      return token.raw;
  }
}

function emphasis(token: Tokens.Strong | Tokens.Em | Tokens.Del, before: string): Rich {
  const content = inline(token.tokens);
  const marker = token.raw.slice(0, (token.raw.length - token.text.length) / 2);
  const isArithmetic = marker.startsWith('*') && /[a-z\d)]/i.test(before.slice(-1));
  const isDunder = marker === '__' && /^\w+$/.test(token.text);
  const isGlob = /^[./]/.test(token.text) && (token.text.endsWith('/') || before.endsWith('/'));
  if (isArithmetic || isDunder || isGlob || marker === '~') return join([marker, content, marker]);
  const type = STYLES[token.type];
  const entities = content.entities.filter((entity) => entity.type !== type);
  return styled({ text: content.text, entities }, { type });
}
