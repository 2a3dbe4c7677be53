import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { isInside } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { HostTool, ToolReply } from '@citadel/worker-runner';
import { LIMITS } from '../limits';
import { Refusal } from '../refusal';

export const SEND_FILE: HostTool = {
  name: 'send_file',
  description:
    'Sends the owner a file from your working folder, such as a screenshot or a report. ' +
    'The owner cannot open paths, so use this whenever they should see a file.',
  input: {
    type: 'object',
    properties: { path: { type: 'string' }, caption: { type: 'string' } },
    required: ['path'],
  },
};

/** Serves `SEND_FILE`. `mayRead` judges a path whose links are resolved. */
export async function sendFile(
  input: unknown,
  { cwd, mayRead }: { cwd: string; mayRead: (real: string) => boolean },
  send: (caption: string, name: string, bytes: Buffer) => void,
): Promise<ToolReply> {
  const { path, caption = '' } = input as { path: string; caption?: string };
  const isAllowed = (real: string) => isInside(cwd, real) && mayRead(real);
  try {
    send(caption, basename(path), await readAllowed(resolve(cwd, path), isAllowed));
    return { text: 'Sent.' };
  } catch (error) {
    return { text: `Not sent: ${messageOf(error)}`, isError: true };
  }
}

/** Opens first and checks after, so that a link swapped in between gains nothing. */
async function readAllowed(path: string, mayRead: (real: string) => boolean): Promise<Buffer> {
  const forbidden = new Refusal('only a file that you may read, inside your folder, can be sent.');
  if (!mayRead(await realpath(path))) throw forbidden;
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const real = await realpath(process.platform === 'linux' ? `/proc/self/fd/${file.fd}` : path);
    const [opened, named] = await Promise.all([file.stat(), stat(real)]);
    if (!mayRead(real) || opened.ino !== named.ino || !opened.isFile()) throw forbidden;
    if (opened.size === 0) throw new Refusal('the file is empty.');
    if (opened.size > LIMITS.uploadBytes) throw new Refusal('the chat takes files up to 50 MB.');
    return await file.readFile();
  } finally {
    await file.close();
  }
}
