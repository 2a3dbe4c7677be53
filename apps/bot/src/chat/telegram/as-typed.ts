import type { MessageEntity } from 'node-telegram-bot-api';

const COMMAND = /^\s*\/\w+(?=[\s:@]|$)/;
/** A command that takes free text, with its id if it has one: all that stands before that text. */
const BEFORE_PROSE = /^\s*\/(?:[cd](?:@\w+)?|(?:w|reject)(?:@\w+)?[\s:]+\S+)(?=\s)/i;

/** Marks that the apps turn into a style, even in what was meant as code: `__init__.py`, `a || b || c`. */
const MARKS: Partial<Record<string, string>> = {
  bold: '**',
  italic: '__',
  strikethrough: '~~',
  spoiler: '||',
};

/**
 * Puts back the marks and link targets that Telegram's apps move out of the text. A command and its
 * ids stay bare: they are often copied from the chat, in monospace.
 */
export function asTyped(text: string, entities: readonly MessageEntity[] = []): string {
  const proseAt = bareLength(text);
  const before = new Map<number, string>();
  for (const entity of entities.toSorted((a, b) => a.offset - b.offset || b.length - a.length)) {
    const [start, end] = [entity.offset, entity.offset + entity.length];
    const [opening = '', closing = ''] = start < proseAt ? [] : marksOf(text, start, end, entity);
    before.set(start, (before.get(start) ?? '') + opening);
    before.set(end, closing + (before.get(end) ?? ''));
  }
  const edges = [...new Set([0, ...before.keys()])].sort((a, b) => a - b);
  return edges.map((at, i) => (before.get(at) ?? '') + text.slice(at, edges[i + 1])).join('');
}

/** How much of a text is a command with its ids. 0 if it starts with none. */
export function bareLength(text: string): number {
  return COMMAND.test(text) ? (BEFORE_PROSE.exec(text)?.[0].length ?? text.length) : 0;
}

export const startsWithProseCommand = (text: string): boolean => BEFORE_PROSE.test(text);

function marksOf(text: string, start: number, end: number, entity: MessageEntity): string[] {
  const content = text.slice(start, end);
  const { type, url, language = '' } = entity;
  if (type === 'text_link' && url && url !== content) return ['[', `](${url})`];
  if (type === 'code') return inlineCodeMarks(content);
  if (type !== 'pre') return [MARKS[type] ?? '', MARKS[type] ?? ''];
  const fence = ticksAround(content, 3);
  const lineBreak = (at: number) => ((text[at] ?? '\n') === '\n' ? '' : '\n');
  return [
    `${lineBreak(start - 1)}${fence}${language}\n`,
    `${lineBreak(end - 1)}${fence}${lineBreak(end)}`,
  ];
}

export function inlineCodeMarks(content: string): [string, string] {
  const ticks = ticksAround(content, 1);
  const gap = /^`|`$/.test(content) ? ' ' : '';
  return [ticks + gap, gap + ticks];
}

/** A run of backticks that is longer than any in the content. */
export function ticksAround(content: string, fewest: number): string {
  const runs = content.match(/`+/g) ?? [];
  return '`'.repeat(Math.max(fewest, ...runs.map((run) => run.length + 1)));
}
