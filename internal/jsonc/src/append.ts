import { withPlainSpaces } from './parse';
import { parser } from './parser';

/**
 * Adds `items` to the list at `key` of a valid JSON object, or adds the list. Every character
 * that was there stays, so the layout and the comments do.
 */
export function appendToList(text: string, key: string, items: unknown[]): string {
  const { parseTree, findNodeAtLocation, stripComments } = parser();
  const root = parseTree(withPlainSpaces(text), [], { allowTrailingComma: true });
  if (root?.type !== 'object') throw new TypeError('The text must hold a JSON object.');
  const written = items.map((item) => JSON.stringify(item)).join(', ');
  const list = findNodeAtLocation(root, [key]);
  const [holder, entry] = list ? [list, written] : [root, `${JSON.stringify(key)}: [${written}]`];

  const last = holder.children?.at(-1);
  const close = holder.offset + holder.length - 1;
  if (!last) return text.slice(0, close) + entry + text.slice(close);
  const end = last.offset + last.length;
  const lastLine = text.lastIndexOf('\n', close);
  const indent = /\n([ \t]*)$/.exec(text.slice(0, last.offset))?.[1];
  const isCloseAlone = lastLine >= end && !text.slice(lastLine, close).trim();
  if (indent === undefined || !isCloseAlone)
    return `${text.slice(0, end)}, ${entry}${text.slice(end)}`;

  const rest = text.slice(end, lastLine);
  const [before, after] = stripComments(rest).includes(',') ? ['', ','] : [',', ''];
  return `${text.slice(0, end)}${before}${rest}\n${indent}${entry}${after}${text.slice(lastLine)}`;
}
