import { randomUUID } from 'node:crypto';
import { chmod, lstat, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '@citadel/plain-text';
import { judge, type FileAction } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import { CallHolds } from '../../sandbox/call-holds';
import type { LiveRun } from './live-run';
import type { Handlers } from './rpc';
import type { Shell, ShellParts } from './shell';

interface Params {
  /** A `file:` URL. */
  path: string;
  dataBase64: string;
}

interface Parts extends Omit<ShellParts, 'codex'> {
  shell: Pick<Shell, 'commands'>;
  /** Throws between runs. */
  run: () => LiveRun;
}

/** A new file takes the old one's place, so that nothing changes behind a hard link. */
async function replace(file: string, content: Buffer): Promise<void> {
  const old = await stat(file).catch(() => undefined);
  const draft = join(dirname(file), `.${randomUUID()}`);
  await mkdir(dirname(file), { recursive: true });
  try {
    await writeFile(draft, content, { flag: 'wx' });
    if (old) await chmod(draft, old.mode);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

async function metadataOf(file: string) {
  const [own, stats] = await Promise.all([lstat(file), stat(file)]);
  return {
    isDirectory: stats.isDirectory(),
    isFile: stats.isFile(),
    isSymlink: own.isSymbolicLink(),
    size: stats.size,
    createdAtMs: Math.round(stats.birthtimeMs),
    modifiedAtMs: Math.round(stats.mtimeMs),
  };
}

async function contentOf(file: string): Promise<string> {
  // Reading a named pipe would never end.
  if (!(await stat(file)).isFile()) throw new Error(`${basename(file)} is not a file.`);
  return readFile(file, 'base64');
}

/** The executor's methods for files, behind `apply_patch` and `view_image`. */
export function fileHandlers({ host, policy, abilities, shell, run: currentRun }: Parts): Handlers {
  const holds = new CallHolds(policy);

  /** Commands are held still from the last check of the path to the end of `use`. */
  async function withPermit<T>(action: FileAction, use: () => Promise<T>): Promise<T> {
    const [run, id] = [currentRun(), randomUUID()];
    try {
      const permit = (checked: FileAction) => run.waitFor(host.permit(checked, run.signal));
      const ruling = await holds.permitFile(id, action, permit);
      if (ruling.is === 'refused') throw new Error(ruling.reason);
      return await use();
    } finally {
      holds.release(id);
    }
  }

  async function change(url: string, how: (path: string) => Promise<void>): Promise<void> {
    const [run, path] = [currentRun(), fileURLToPath(url)];
    try {
      if (!abilities.edits) throw new Error('You cannot change files.');
      await withPermit({ kind: 'edit', path }, () => how(path));
    } catch (error) {
      await run.patchFailed(messageOf(error));
      throw error;
    }
    await run.beforeResult([path]);
  }

  return {
    // Codex also asks between runs, and for folders above the worker's.
    'fs/getMetadata': ({ path: url }: Params) => {
      const path = fileURLToPath(url);
      const ruling = judge({ kind: 'read', path }, policy);
      if (ruling.is === 'refused') throw new Error(ruling.reason);
      return metadataOf(shell.commands?.privateCopyOf(path) ?? path);
    },
    'fs/readFile': ({ path: url }: Params) => {
      const path = fileURLToPath(url);
      return withPermit({ kind: 'read', path }, async () => ({
        dataBase64: await contentOf(shell.commands?.privateCopyOf(path) ?? path),
      }));
    },
    'fs/writeFile': ({ path, dataBase64 }: Params) =>
      change(path, (file) => replace(realPath(file), Buffer.from(dataBase64, 'base64'))),
    'fs/remove': ({ path }: Params) =>
      change(path, async (file) => {
        // What goes is a link itself, which may lie in a closed folder and lead to an open one.
        const beside = join(realPath(dirname(file)), randomUUID());
        const isLink = (await lstat(file)).isSymbolicLink();
        if (isLink && judge({ kind: 'edit', path: beside }, policy).is !== 'allowed') {
          throw new Error(`${file} is a link that you cannot remove.`);
        }
        await rm(file);
      }),
  };
}
