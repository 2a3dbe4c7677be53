import { readFile, realpath, stat } from 'node:fs/promises';
import { sep } from 'node:path';
import { LIMITS } from '../../limits';
import { ChatError } from '../chat-error';

/**
 * Reads a file that a self-hosted Bot API server has saved on this machine. The server keeps each
 * bot's files in a folder named after its token, and no path outside such a folder is read.
 */
export async function readLocalFile(path: string, token: string): Promise<Uint8Array> {
  // Where a file system takes no colon, the server writes a tilde.
  const folderNames = [token, token.replace(':', '~')];
  const fail = (why: string) => {
    const shown = path.replaceAll(token.replace(/^\d+:/, ''), '[secret]');
    return new ChatError('unavailable', `The Bot API server gave the path ${shown}, ${why}`);
  };
  const unreadable = ({ code }: NodeJS.ErrnoException): never => {
    throw fail(
      `which Citadel cannot read (${String(code)}). Its folder must be readable here, under the same path`,
    );
  };

  const real = await realpath(path).catch(unreadable);
  if (!real.split(sep).some((name) => folderNames.includes(name))) {
    throw fail("which is outside the bot's folder on that server");
  }
  const found = await stat(real).catch(unreadable);
  if (!found.isFile() || found.size > LIMITS.downloadBytes)
    throw fail('which is no file of up to 20 MB');
  return readFile(real).catch(unreadable);
}
