import { isUtf8 } from 'node:buffer';
import { parseJsonc } from '@citadel/jsonc';
import { SpecStoreError } from '../error';
import type { StoredSpec } from '../spec';
import { describeFaults, findFaults } from '../validation/faults';
import { lowerCaseKeywords } from '../validation/keywords';
import { SPEC_QUEUE_SCHEMA } from '../validation/schema';
import { queueOf, type Queue } from './queue';

/** The queue in `bytes`, or an error that names the place of the damage. */
export function decodeQueue(file: string, bytes: Buffer): Queue | SpecStoreError {
  const damaged = (fault: string, mend = 'Mend it or restore a copy') =>
    new SpecStoreError(
      'damaged',
      `${file} is damaged: ${fault}. ${mend}; until then nothing is written to it.`,
    );

  const decode = () => new TextDecoder().decode(bytes);
  const text = decode();
  if (!isUtf8(bytes)) {
    const line = text.slice(0, text.indexOf('\uFFFD')).split('\n').length;
    return damaged(`line ${line} is not UTF-8`, 'Save it as UTF-8');
  }
  if (text.trim() === '') {
    return damaged('it is empty', 'Restore a copy, or delete it to start without specs');
  }

  const parsed = parseJsonc(text);
  if ('fault' in parsed) return damaged(`it is not valid JSON ${parsed.fault.slice(0, -1)}`);
  if (!Array.isArray(parsed.value)) return damaged('it must hold a list of specs, in [ and ]');
  const stored = parsed.value as StoredSpec[];
  stored.forEach(lowerCaseKeywords);
  const fault = shapeFault(stored) ?? duplicateFault(stored);
  if (fault !== undefined) return damaged(fault);
  // Plain JSON is decoded again for a write, so that a reader does not hold the text in memory.
  if (parsed.json === text) return queueOf(stored, decode);
  return queueOf(stored, constant(parsed.json), parsed.comments.length > 0 ? text : undefined);
}

/** Made out here, since a closure in `decodeQueue` would keep the text alive for plain JSON too. */
const constant = (text: string) => () => text;

function shapeFault(stored: unknown[]): string | undefined {
  for (const [index, spec] of stored.entries()) {
    const faults = findFaults(SPEC_QUEUE_SCHEMA.items, spec);
    if (faults.length === 0) continue;
    const id = (spec as { id?: unknown } | null)?.id;
    const name = typeof id === 'string' ? ` (${id})` : '';
    return `in spec ${index + 1}${name}, ${describeFaults(faults, 'the entry')}`;
  }
  return undefined;
}

function duplicateFault(stored: StoredSpec[]): string | undefined {
  const positions = new Map<string, number>();
  for (const [index, { id }] of stored.entries()) {
    const first = positions.get(id);
    if (first !== undefined) return `specs ${first} and ${index + 1} share the id "${id}"`;
    positions.set(id, index + 1);
  }
  return undefined;
}
