import type { RichMessage } from 'node-telegram-bot-api';
import type { Attachment } from '../chat';
import { bareLength, startsWithProseCommand, ticksAround, inlineCodeMarks } from './as-typed';
import { attachmentOf, type Media } from './attachment';

/** The client's types do not tell kinds apart, so these list the fields that are read of any kind. */
type Inline = string | Inline[] | Span | undefined;

interface Span {
  type: string;
  text?: Inline;
  url?: string;
  email_address?: string;
  alternative_text?: string;
  expression?: string;
  button?: Omit<Span, 'type'>;
}

interface Block extends Media {
  type: string;
  text?: Inline;
  blocks?: Block[];
  /** A heading's level. */
  size?: number;
  language?: string;
  expression?: string;
  items?: ListItem[];
  cells?: Cell[][];
  summary?: Inline;
  credit?: Inline;
  /** A table's caption is plain text, and any other has a credit beside its text. */
  caption?: Inline | { text: Inline; credit?: Inline };
  buttons?: Omit<Span, 'type'>[];
  voice_note?: Media['audio'];
  location?: { latitude: number; longitude: number };
}

interface ListItem {
  label: string;
  blocks: Block[];
  has_checkbox?: boolean;
  is_checked?: boolean;
  /** Set in an ordered list. */
  value?: number;
}

interface Cell {
  text?: Inline;
  is_header?: boolean;
  colspan?: number;
  rowspan?: number;
  align?: string;
}

/** Markdown has no marks for the rest. Underlining and highlighting are left out. */
const MARKS: Partial<Record<string, [string, string]>> = {
  bold: ['**', '**'],
  italic: ['*', '*'],
  strikethrough: ['~~', '~~'],
  spoiler: ['||', '||'],
  subscript: ['<sub>', '</sub>'],
  superscript: ['<sup>', '</sup>'],
};
const RULES: Partial<Record<string, string>> = { center: ':---:', right: '---:' };
const TABLE_COLUMNS = 20;

/**
 * Formatted text, as pasted from a web page, in Markdown and with the files in it. Characters are
 * not escaped: the reader is a model, which should get `a_b * c` as it was written.
 */
export function readRichMessage(message: RichMessage): { text: string; attachments: Attachment[] } {
  const blocks = message.blocks as Block[];
  const command = commandOf(blocks[0]);
  const writer = new MarkdownWriter(command.length);
  const body = writer.blocks(blocks);
  const goesOnInLine =
    blocks[0]?.type === 'paragraph' && plain(blocks[0].text).trim() !== command.trim();
  const text = [command.trim(), body].filter(Boolean).join(goesOnInLine ? ' ' : '\n\n');
  return { text, attachments: writer.attachments };
}

/** The command typed in front of a paste, which takes on the format of the paste's first words. */
function commandOf(first: Block | undefined): string {
  const text = firstLine(first);
  // A heading such as "/stop" is the paste's own, so there only `/c` and its like count.
  const counts = first?.type === 'paragraph' || startsWithProseCommand(`${text}\n`);
  return counts ? text.slice(0, bareLength(`${text}\n`)) : '';
}

function firstLine(block: Block | undefined): string {
  if (block?.type === 'list') return firstLine(block.items?.[0]?.blocks[0]);
  return block?.type === 'paragraph' || block?.type === 'heading' ? plain(block.text) : '';
}

function plain(inline: Inline): string {
  if (inline === undefined || typeof inline === 'string') return inline ?? '';
  if (Array.isArray(inline)) return inline.map(plain).join('');
  return inline.alternative_text ?? inline.expression ?? plain(inline.button?.text ?? inline.text);
}

class MarkdownWriter {
  readonly attachments: Attachment[] = [];

  /** Leaves out the first `skip` characters of text. */
  constructor(private skip: number) {}

  /** Within a list's item, another list follows its line with no gap. */
  blocks(blocks: Block[] = [], { inItem = false } = {}): string {
    let markdown = '';
    for (const block of blocks) {
      const text = paragraphs([this.#block(block), this.#caption(block)]);
      const gap = inItem && block.type === 'list' ? '\n' : '\n\n';
      markdown += markdown && text ? gap + text : text;
    }
    return markdown;
  }

  #block(block: Block): string {
    switch (block.type) {
      case 'heading': {
        const title = this.#inline(block.text).trim().replaceAll('\n', ' ');
        return title && `${'#'.repeat(block.size ?? 1)} ${title}`;
      }
      case 'pre': {
        const code = plain(block.text);
        const fence = ticksAround(code, 3);
        return `${fence}${block.language ?? ''}\n${code.replace(/\n$/, '')}\n${fence}`;
      }
      case 'blockquote':
      case 'expandable_blockquote':
      case 'pullquote':
        return paragraphs([this.#content(block), this.#credit(block.credit)]).replace(/^/gm, '> ');
      case 'list':
        return (block.items ?? [])
          .map((item) => this.#item(item))
          .filter(Boolean)
          .join('\n');
      case 'table':
        return this.#table(block.cells ?? []);
      case 'divider':
        return '---';
      case 'mathematical_expression':
        return `$$\n${block.expression ?? ''}\n$$`;
      case 'buttons':
        return (block.buttons ?? [])
          .map((button) => this.#inline({ type: 'button', button }))
          .join(' · ');
      case 'map':
        return `[Map: ${block.location?.latitude ?? '?'}, ${block.location?.longitude ?? '?'}]`;
      default:
        return this.#file(block) ?? this.#content(block);
    }
  }

  /** The words of any block, so that those of a kind yet to be invented are kept too. */
  #content({ summary, text, blocks }: Block): string {
    const title = surround(this.#inline(summary), '**', '**');
    return paragraphs([title, this.#inline(text).trim(), this.blocks(blocks)]);
  }

  #file(block: Block): string | undefined {
    // A recording within a paste is not the owner's voice, so it is a file and is not transcribed.
    const file = attachmentOf({ ...block, audio: block.audio ?? block.voice_note });
    if (file?.kind !== 'file') return undefined;
    this.attachments.push(file);
    return `[Attachment ${this.attachments.length}: ${file.name}]`;
  }

  #caption({ caption }: Block): string {
    const hasCredit = typeof caption === 'object' && 'credit' in caption;
    return paragraphs([
      this.#inline(caption as Inline),
      hasCredit ? this.#credit(caption.credit) : '',
    ]);
  }

  #credit(credit: Inline): string {
    return surround(this.#inline(credit), '— ', '');
  }

  #item({ label, blocks, has_checkbox, is_checked, value }: ListItem): string {
    const heldCommand = this.skip > 0;
    const content = this.blocks(blocks, { inItem: true });
    if (heldCommand && !content) return '';
    const marker = value === undefined ? '- ' : `${value}. `;
    // Markdown numbers only with digits, but the text may refer to item "b" or "iv".
    const letters =
      value !== undefined && /[a-z]/i.test(label) ? `(${label.replace(/\W/g, '')}) ` : '';
    const box = has_checkbox ? `[${is_checked ? 'x' : ' '}] ` : '';
    return marker + box + letters + content.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
  }

  #table(rows: Cell[][]): string {
    const grid = layOut(rows);
    const width = Math.max(0, ...grid.map((row) => row.length));
    if (width === 0) return '';
    const line = (text: (column: number) => string) =>
      `| ${Array.from({ length: width }, (_, column) => text(column)).join(' | ')} |`;
    const rowLine = (row: (Cell | undefined)[]) =>
      line((column) =>
        this.#inline(row[column]?.text).trim().replaceAll('|', '\\|').replaceAll('\n', '<br>'),
      );
    // Markdown needs a header row, and a first row of data must not pass for one.
    const hasHeader = rows[0]?.every(({ is_header, text }) => is_header ?? !plain(text));
    const [header = [], ...body] = hasHeader ? grid : [[], ...grid];
    const rule = line((column) => RULES[grid.at(-1)?.[column]?.align ?? ''] ?? '---');
    return [rowLine(header), rule, ...body.map(rowLine)].join('\n');
  }

  #inline(inline: Inline): string {
    if (inline === undefined || typeof inline === 'string') return this.#text(inline ?? '');
    if (Array.isArray(inline)) return inline.map((part) => this.#inline(part)).join('');
    if (inline.type === 'code') {
      const code = this.#text(plain(inline));
      return code && inlineCodeMarks(code).join(code);
    }
    if (inline.expression !== undefined) return surround(this.#text(inline.expression), '$', '$');
    const { text, alternative_text, url, email_address } = inline.button ?? inline;
    const content = this.#inline(alternative_text ?? text);
    const target = url ?? (email_address && `mailto:${email_address}`);
    if (target && (url ?? email_address) !== content) {
      return surround(content, '[', `](${/[\s()]/.test(target) ? `<${target}>` : target})`);
    }
    return surround(content, ...(MARKS[inline.type] ?? ['', '']));
  }

  #text(text: string): string {
    const rest = text.slice(this.skip);
    this.skip -= text.length - rest.length;
    return rest;
  }
}

/** Gives each cell its column. Markdown has no merged cells, so what one spans is left empty. */
function layOut(rows: Cell[][]): (Cell | undefined)[][] {
  const grid = rows.map((): (Cell | undefined)[] => []);
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of row) {
      while (grid[top]?.[left]) left++;
      const right = left + Math.min(cell.colspan ?? 1, TABLE_COLUMNS);
      for (const [down, covered] of grid.slice(top, top + (cell.rowspan ?? 1)).entries()) {
        for (let column = left; column < right; column++) {
          covered[column] = down === 0 && column === left ? cell : {};
        }
      }
    }
  }
  return grid;
}

/** Spaces stay outside the marks, where Markdown needs them. */
function surround(text: string, opening: string, closing: string): string {
  const words = text.trim();
  return words ? text.replace(words, () => opening + words + closing) : text;
}

const paragraphs = (parts: string[]) => parts.filter(Boolean).join('\n\n');
