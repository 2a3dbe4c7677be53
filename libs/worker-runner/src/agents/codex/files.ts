import { lstat, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '@citadel/plain-text';
import { judge, type Policy } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import { bytesOf, replaceFile } from '../tools/files';
import { mustAllow } from '../tools/tool';
import type { Toolbox } from '../tools/toolbox';
import type { LiveRun } from './live-run';
import type { Handlers } from './rpc';
import type { Abilities } from './tools';

interface Params {
  /** A `file:` URL. */
  path: string;
  dataBase64: string;
}

export interface FileParts {
  toolbox: Pick<Toolbox, 'withFile' | 'commands'>;
  policy: Policy;
  abilities: Abilities;
  /** Throws between runs. */
  run: () => LiveRun;
}

/** The executor's methods for files, behind `apply_patch` and `view_image`. */
export function fileHandlers({ toolbox, policy, abilities, run: currentRun }: FileParts): Handlers {
  /** Codex also asks between runs, so this cannot wait for a permit. */
  async function metadataOf(path: string) {
    mustAllow(judge({ kind: 'read', path }, policy));
    const file = toolbox.commands?.privateCopyOf(path) ?? path;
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

  async function read(path: string) {
    const run = currentRun();
    if (abilities.shell === 'none' && !abilities.edits) throw new Error('You cannot read files.');
    const bytes = await toolbox.withFile({ kind: 'read', path }, run.signal, bytesOf);
    return { dataBase64: bytes.toString('base64') };
  }

  async function change(path: string, how: (real: string) => Promise<unknown>): Promise<void> {
    const run = currentRun();
    try {
      if (!abilities.edits) throw new Error('You cannot change files.');
      await run.holdFor(toolbox.withFile({ kind: 'edit', path }, run.signal, how));
    } catch (error) {
      await run.patchFailed(messageOf(error));
      throw error;
    }
    await run.beforeResult([path]);
  }

  /** Of a link, only the target has been judged, and it is the link that goes. */
  async function remove(path: string, target: string): Promise<void> {
    const dir = realPath(dirname(path));
    const entry = join(dir, basename(path));
    const isOpen = judge({ kind: 'edit', path: `${entry}~` }, policy).is === 'allowed';
    if (entry !== target && !isOpen) throw new Error(`${path} is a link that you cannot remove.`);
    await rm(entry);
  }

  return {
    'fs/getMetadata': ({ path }: Params) => metadataOf(fileURLToPath(path)),
    'fs/readFile': ({ path }: Params) => read(fileURLToPath(path)),
    'fs/writeFile': ({ path, dataBase64 }: Params) =>
      change(fileURLToPath(path), (real) => replaceFile(real, Buffer.from(dataBase64, 'base64'))),
    'fs/remove': ({ path: url }: Params) => {
      const path = fileURLToPath(url);
      return change(path, (target) => remove(path, target));
    },
  };
}
