import { readFileSync, statSync } from 'node:fs';
import { isOccupied } from '@citadel/paths';
import { RegistryError, toRegistryError, type RegistryErrorCode } from '../registry-error';

const MAX_BYTES = 1024 * 1024;

/** Runs a read. A path that is not there, or has just gone, gives `undefined`. */
export function ifPresent<T>(path: string, read: (path: string) => T): T | undefined {
  try {
    return read(path);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw toRegistryError(cause, 'UNREADABLE', path, 'cannot be read');
  }
}

/** A file's text with no byte-order mark and with LF line ends. */
export function readText(file: string): string | undefined {
  return ifPresent(file, () => {
    if (!isOccupied(file)) return undefined;
    const stats = statSync(file);
    // Reading a pipe or a device could block for ever.
    if (!stats.isFile()) throw new RegistryError('UNREADABLE', file, 'must be an ordinary file.');
    if (stats.size > MAX_BYTES) {
      throw new RegistryError('UNREADABLE', file, 'is over the limit of 1 MB. Shorten it.');
    }
    return new TextDecoder().decode(readFileSync(file)).replaceAll(/\r\n?/g, '\n');
  });
}

/** Refuses text that was saved in another encoding, rather than use it garbled. */
export function rejectMisencoded(code: RegistryErrorCode, file: string, text: string): void {
  if (text.includes('\uFFFD') || text.includes('\0')) {
    throw new RegistryError(code, file, 'is not UTF-8 text. Save it again as UTF-8.');
  }
}
