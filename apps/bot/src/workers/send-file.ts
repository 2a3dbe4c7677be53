import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { isInside, targetOf } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { HostTool, ToolReply } from '@citadel/worker-runner';
import { LIMITS } from '../limits';
import { Refusal } from '../refusal';

export const SEND_FILE: HostTool = {
  name: 'send_file',
  description:
    'Sends the owner a file from your working folder, or from $TMPDIR if you have a shell, ' +
    'such as a screenshot or a report. The owner cannot open paths, so use this whenever they should see a file.',
  input: {
    type: 'object',
    properties: { path: { type: 'string' }, caption: { type: 'string' } },
    required: ['path'],
  },
};

/** Serves `SEND_FILE`. `mayRead` judges a path whose links are resolved. */
export async function sendFile(
  input: unknown,
  { cwd, tmpDir, mayRead }: { cwd: string; tmpDir: string; mayRead: (real: string) => boolean },
  send: (caption: string, name: string, bytes: Buffer) => void,
): Promise<ToolReply> {
  const { path, caption = '' } = input as { path: string; caption?: string };
  const isAllowed = (real: string) =>
    [cwd, tmpDir].some((dir) => isInside(dir, real)) && mayRead(real);
  const named = resolve(
    cwd,
    path.replace(/^\$(TMPDIR|\{TMPDIR\})(?=\/)/, () => tmpDir),
  );
  try {
    send(caption, basename(path), await readAllowed(named, isAllowed));
    return { text: 'Sent.' };
  } catch (error) {
    return { text: `Not sent: ${messageOf(error)}`, isError: true };
  }
}

/** Opens first and checks after, so that a link swapped in between gains nothing. */
async function readAllowed(path: string, mayRead: (real: string) => boolean): Promise<Buffer> {
  const forbidden = new Refusal(
    'only a file that you may read, inside your folder or $TMPDIR, can be sent.',
  );
  // What a command wrote to /tmp is not there for this process, and needs the same advice.
  if (!mayRead(targetOf(path))) throw forbidden;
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
