import { keepComments } from '@citadel/jsonc';
import type { Spec, StoredSpec } from '../spec';

/** The specs of a file, each with its own JSON, so that a write leaves the others as they are. */
export interface Queue {
  readonly specs: readonly Spec[];
  /** Lazy, since only writers need it. */
  readonly sources: () => readonly Buffer[];
  /** The text of the file as it was read, if it has comments for a write to keep. */
  readonly commented?: string | undefined;
}

export const EMPTY_QUEUE: Queue = { specs: Object.freeze([]), sources: () => [] };

const OPENING = Buffer.from('[\n  ');
const SEPARATOR = Buffer.from(',\n  ');
const CLOSING = Buffer.from('\n]\n');

/** The queue of `stored`, which must have been parsed from the plain JSON `text`. */
export function queueOf(stored: StoredSpec[], text: () => string, commented?: string): Queue {
  let sources: Buffer[] | undefined;
  return {
    specs: Object.freeze(stored.map(toSpec)),
    sources: () => (sources ??= splitObjects(text())),
    commented,
  };
}

/** Replaces the spec that has the same id, or else appends. */
export function putSpec(queue: Queue, next: Spec): { queue: Queue; spec: Spec } {
  const json = JSON.stringify(next, null, 2).replaceAll('\n', '\n  ');
  const spec = toSpec(JSON.parse(json) as StoredSpec);
  const found = queue.specs.findIndex(({ id }) => id === spec.id);
  const index = found === -1 ? queue.specs.length : found;
  const specs = [...queue.specs];
  const sources = [...queue.sources()];
  specs[index] = spec;
  sources[index] = Buffer.from(json);
  return { queue: { ...queue, specs: Object.freeze(specs), sources: () => sources }, spec };
}

/** The bytes of the file for a queue that is not empty. */
export function encodeQueue(queue: Queue): Buffer {
  const parts: Buffer[] = [];
  for (const source of queue.sources()) parts.push(parts.length ? SEPARATOR : OPENING, source);
  parts.push(CLOSING);
  const json = Buffer.concat(parts);
  return queue.commented ? Buffer.from(keepComments(queue.commented, json.toString())) : json;
}

function toSpec(stored: StoredSpec): Spec {
  return deepFreeze(Object.assign(stored, { revision: stored.revision ?? 1 }));
}

function deepFreeze<T extends object>(root: T): T {
  const pending: object[] = [root];
  for (let value = pending.pop(); value; value = pending.pop()) {
    for (const child of Object.values<unknown>(Object.freeze(value) as Record<string, unknown>)) {
      if (typeof child === 'object' && child !== null) pending.push(child);
    }
  }
  return root;
}

/** The outermost objects of valid JSON, as they were written, but for CRLF. */
function splitObjects(text: string): Buffer[] {
  const objects = [];
  let depth = 0;
  let start = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '\\') index++;
    else if (char === '"') inString = !inString;
    else if (inString) continue;
    else if (char === '{' && depth++ === 0) start = index;
    else if (char === '}' && --depth === 0) objects.push(text.slice(start, index + 1));
  }
  return objects.map((json) => Buffer.from(json.replace(/\r\n?/g, '\n')));
}
