import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { keepComments } from '@citadel/jsonc';
import writeFileAtomic from 'write-file-atomic';
import { readText } from '../files/read-text';
import { toRegistryError } from '../registry-error';

/** Replaces a private file whole, or leaves the old one as it was. Its comments are kept. */
export function writeJson(file: string, value: unknown, idKey?: string): void {
  const json = `${JSON.stringify(value, null, 2)}\n`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(file, keepComments(oldText(file), json, idKey), { mode: 0o600 });
  } catch (cause) {
    throw toRegistryError(cause, 'UNWRITABLE', file, 'cannot be written');
  }
}

/** A file that cannot be read must still be replaceable, since that is how it is mended. */
function oldText(file: string): string {
  try {
    return readText(file) ?? '';
  } catch {
    return '';
  }
}
