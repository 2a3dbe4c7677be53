import { parseMarkdown, type Block, type ListItem, type Span } from '@citadel/markdown';
import { bold, code, join, lines, pre, quote, styled, type Rich, type Text } from './rich';
import { table } from './table';

const BULLETS = ['•', '◦', '▪'];
const INDENT = '   ';

/** Renders Markdown for a phone. */
export function markdown(source: string): Rich {
  const parts = parseMarkdown(source).flatMap((part) => [blocks(part.blocks), part.gap]);
  return join(parts.slice(0, -1));
}

/** `depth` counts the lists around them. */
function blocks(all: Block[], depth = 0): Rich {
  const rendered = all.map((one) => block(one, depth));
  return join(rendered, depth === 0 ? '\n\n' : '\n');
}

function block(one: Block, depth: number): Text {
  switch (one.type) {
    case 'paragraph':
      return inline(one.spans);
    case 'heading':
      return bold(inline(one.spans));
    case 'code':
      return lines(one.caption, pre(one.text, one.language));
    case 'quote':
      return quote(blocks(one.blocks, depth));
    case 'list': {
      const items = one.items.map((item) => listItem(item, depth));
      return join(items, one.loose && depth === 0 ? '\n\n' : '\n');
    }
    case 'table':
      return table(one, inline);
    case 'rule':
      return '──────────';
  }
}

function listItem({ number, box, blocks: content }: ListItem, depth: number): Rich {
  const marker = number ? join([`${number}.`, box], ' ') : (box ?? BULLETS[depth % BULLETS.length]);
  const startsInline = !/^(code|list|table|quote)$/.test(content[0]?.type ?? '');
  const lead = join([INDENT.repeat(depth), marker]);
  return join([lead, blocks(content, depth + 1)], startsInline ? ' ' : '\n');
}

const inline = (spans: Span[]): Rich => join(spans.map(span));

function span(one: Span): Text {
  if (typeof one === 'string') return one;
  if (one.type === 'code') return code(one.text);
  // Telegram finds bare addresses by itself.
  if (one.type === 'address') return one.text;
  const { text, entities } = inline(one.spans);
  if (one.type === 'link') return styled({ text, entities }, { type: 'text_link', url: one.url });
  const others = entities.filter(({ type }) => type !== one.type);
  return styled({ text, entities: others }, { type: one.type });
}
