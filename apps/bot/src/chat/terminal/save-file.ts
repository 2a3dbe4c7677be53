import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import { safeFileName } from '../../text/file-name';
import { ChatError } from '../chat-error';

/** Saves a file in a new folder that only this user can open, and returns its path. */
export async function saveFile(name: string, bytes: Uint8Array): Promise<string> {
  try {
    const file = join(await mkdtemp(join(tmpdir(), 'citadel-')), safeFileName(name));
    await writeFile(file, bytes, { mode: 0o600 });
    return file;
  } catch (error) {
    throw new ChatError('refused', `Cannot save ${name}: ${messageOf(error)}`);
  }
}
