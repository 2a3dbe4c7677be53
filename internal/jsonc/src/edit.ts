import type { JSONPath, Node } from 'jsonc-parser';
import { endOf, withPlainSpaces } from './parse';
import { parser } from './parser';

/*
 * Edits of valid JSON that change no character but those of the entry, so that layout, comments,
 * line ends and a byte-order mark stay. jsonc-parser's own `modify` drops comments beside an entry.
 */

/** Sets the value at `path`, and adds what is missing on the way. An index past a list's end appends. */
export function setValue(text: string, path: JSONPath, value: unknown): string {
  const node = nodeAt(text, path);
  if (node) {
    const indent = isSpread(text, node) ? indentAt(text, node.offset) : undefined;
    return splice(text, node.offset, endOf(node), written(text, value, indent));
  }
  const [above, key = ''] = [path.slice(0, -1), path.at(-1)];
  const holder = nodeAt(text, above);
  const isIndex = typeof key === 'number';
  if (!holder) return setValue(text, above, isIndex ? [value] : { [key]: value });
  const name = isIndex ? '' : `${JSON.stringify(key)}: `;
  return append(text, holder, (indent) => name + written(text, value, indent));
}

/** Removes the field or item at `path`, if there is one. A comment beside it stays. */
export function removeValue(text: string, path: JSONPath): string {
  const node = nodeAt(text, path);
  const entry = node?.parent?.type === 'property' ? node.parent : node;
  if (!entry?.parent) return text;
  const ownComma = commaAfter(text, entry);
  if (ownComma !== undefined)
    return cut(splice(text, ownComma, ownComma + 1, ''), entry.offset, endOf(entry));

  const rest = cut(text, entry.offset, endOf(entry));
  const previous = entry.parent.children?.at(-2);
  const comma = previous && commaAfter(text, previous);
  return comma === undefined ? rest : splice(rest, comma, comma + 1, '');
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const { parseTree, findNodeAtLocation } = parser();
  const root = parseTree(withPlainSpaces(text), [], { allowTrailingComma: true });
  if (!root) throw new TypeError('The text must hold JSON.');
  return findNodeAtLocation(root, path);
}

/** Adds a last entry, on a line of its own where its neighbours have one. */
function append(text: string, holder: Node, entry: (indent?: string) => string): string {
  const last = holder.children?.at(-1);
  const close = endOf(holder) - 1;
  const newline = newlineOf(text);
  const outer = indentAt(text, holder.offset);
  const indent = last ? indentAt(text, last.offset) : outer + stepOf(text);
  const end = last ? endOf(last) : holder.offset + 1;
  const lastBreak = /\r?\n[^\S\n]*$/.exec(text.slice(end, close));

  if (!last && !lastBreak) {
    if (!text.trim().includes('\n')) return splice(text, close, close, entry());
    const start = text.slice(0, close).trimEnd().length;
    return splice(text, start, close, newline + indent + entry(indent) + newline + outer);
  }
  if (!lastBreak || (last && !startsLine(text, last.offset)))
    return splice(text, end, end, `, ${entry()}`);

  const at = end + lastBreak.index;
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;
  const added = splice(
    text,
    at,
    at,
    newline + indent + entry(indent) + (hasTrailingComma ? ',' : ''),
  );
  return last && !hasTrailingComma ? splice(added, end, end, ',') : added;
}

/** JSON that is spread over lines below `indent`. With none, and for a list of numbers, one line. */
function written(text: string, value: unknown, indent: string | undefined): string {
  const isNumbers = Array.isArray(value) && value.every((item) => typeof item === 'number');
  if (indent !== undefined && !isNumbers)
    return JSON.stringify(value, null, stepOf(text)).replaceAll('\n', newlineOf(text) + indent);
  return JSON.stringify(value, null, 1).replaceAll(/(,?)\n */g, (_, comma) => (comma ? ', ' : ''));
}

/** Takes out a stretch, with its line if nothing else is on it, or else with the blanks on one side. */
function cut(text: string, start: number, end: number): string {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  const trimmed = before.replace(/[ \t]+$/, '');
  if (startsLine(text, start) && /^[ \t]*\r?\n/.test(after))
    return trimmed + after.slice(after.indexOf('\n') + 1);
  const isLast = /^[ \t]*[\]}\r\n]/.test(after) && !startsLine(text, start);
  return isLast ? trimmed + after : before + after.replace(/^[ \t]+/, '');
}

function commaAfter(text: string, entry: Node): number | undefined {
  const scanner = parser().createScanner(withPlainSpaces(text), true);
  scanner.setPosition(endOf(entry));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

const splice = (text: string, start: number, end: number, insert: string) =>
  text.slice(0, start) + insert + text.slice(end);

const lineBefore = (text: string, offset: number) =>
  text.slice(text.lastIndexOf('\n', offset) + 1, offset);

const startsLine = (text: string, offset: number) => lineBefore(text, offset).trim() === '';
const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? '';
const isSpread = (text: string, node: Node) => text.slice(node.offset, endOf(node)).includes('\n');
const newlineOf = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');
/** One level of the text's indentation. */
const stepOf = (text: string) => /\n([ \t]+)"/.exec(text)?.[1] ?? '  ';
