import type { Node } from 'jsonc-parser';
import { endOf, parseJsonc, withPlainSpaces, type Span } from './parse';
import { parser } from './parser';

/** Where a comment goes in the new text: above the line that holds `offset`, or at its end. */
interface Anchor {
  offset: number;
  side: 'above' | 'beside';
}

/**
 * Carries the comments of `before` over to `after`, the indented JSON that replaces it. Each stays
 * with its field, or with the nearest object or list if the field is gone. Objects in a list are
 * recognised by their field `idKey`.
 */
export function keepComments(before: string, after: string, idKey = 'id'): string {
  const parsed = parseJsonc(before);
  if ('fault' in parsed || parsed.comments.length === 0) return after;
  const { parseTree, findNodeAtLocation } = parser();
  const [oldRoot, newRoot] = [withPlainSpaces(before), after].map((text) => parseTree(text)) as [
    Node,
    Node,
  ];

  function nameOf(node: Node): unknown {
    if (node.type === 'property') return node.children?.[0]?.value;
    return node.type === 'object' ? findNodeAtLocation(node, [idKey])?.value : node.value;
  }

  function anchorIn(from: Node, to: Node, at: number): Anchor {
    const children = from.children ?? [];
    const next = children.find(({ offset }) => offset > at);
    const previous = children.findLast(({ offset }) => offset < at);
    const owner = previous && !before.slice(endOf(previous), at).includes('\n') ? previous : next;
    if (!owner) return { offset: endOf(to) - 1, side: 'above' };

    const name = nameOf(owner);
    const match = to.children?.find((child) => nameOf(child) === name);
    if (!match) return { offset: to.offset, side: 'above' };
    if (at >= endOf(owner)) return { offset: endOf(match), side: 'beside' };
    const [oldValue, newValue] = [valueOf(owner), valueOf(match)];
    if (at > oldValue.offset) return anchorIn(oldValue, newValue, at);
    return { offset: match.offset, side: 'above' };
  }

  function anchorOf({ offset }: Span): Anchor {
    if (offset < oldRoot.offset) return { offset: 0, side: 'above' };
    if (offset >= endOf(oldRoot)) return { offset: after.length, side: 'above' };
    return anchorIn(oldRoot, newRoot, offset);
  }

  const insertions = parsed.comments.map((comment) => {
    const text = before.slice(comment.offset, endOf(comment)).replaceAll(/\r\n?/g, '\n');
    return insertion(after, anchorOf(comment), text);
  });
  let result = '';
  let position = 0;
  for (const { offset, text } of insertions.sort((a, b) => a.offset - b.offset)) {
    result += after.slice(position, offset) + text;
    position = offset;
  }
  return result + after.slice(position);
}

function valueOf(node: Node): Node {
  return node.type === 'property' ? (node.children?.[1] ?? node) : node;
}

function insertion(json: string, { offset, side }: Anchor, comment: string) {
  const lineEnd = json.indexOf('\n', offset);
  // A comment of several lines would be cut in two by a `//` before it on its first line.
  if (side === 'beside' && lineEnd !== -1 && !comment.includes('\n')) {
    return { offset: lineEnd, text: ` ${comment}` };
  }
  const lineStart = json.slice(0, offset).lastIndexOf('\n') + 1;
  const [, indent = '', closing] = /^( *)([\]}])?/.exec(json.slice(lineStart, offset + 1)) ?? [];
  return { offset: lineStart, text: `${indent}${closing ? '  ' : ''}${comment}\n` };
}
