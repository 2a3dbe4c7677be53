import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { WorkCopy } from './work-copy';

/** After this many files, the program's other work gets a turn. */
const FILES_PER_TURN = 1000;

/* Names need not be UTF-8, so each character of a path here stands for one byte. */
const asText = (path: string) => Buffer.from(path).toString('latin1');
const asBytes = (text: string) => Buffer.from(text, 'latin1');

/**
 * Moves to the new folder `to` the tracked files of a copy that nothing has touched since `readyAt`.
 * All else stays behind, somewhere in the copy's root, to be deleted with that. It goes by the time
 * of a file's last change of any kind, which the kernel sets and no program can put back. Links are
 * never followed. In a copy that `wasOnlyRead`, the names are enough.
 */
export async function salvage(
  copy: WorkCopy,
  { readyAt, to, wasOnlyRead }: { readyAt: number; to: string; wasOnlyRead?: boolean },
): Promise<void> {
  const { files, folders } = await trackedIn(copy);
  const root = `${asText(copy.root)}/`;
  const at = (path: string) => asBytes(root + path);
  mkdirSync(to, { recursive: true });
  const { mode: folderMode } = lstatSync(to);
  const bin = `.left-${randomUUID()}/`;
  mkdirSync(at(bin));
  let seen = 0;

  /** Resolves to the names that are kept. */
  async function sweep(folder: string): Promise<string[]> {
    const kept: string[] = [];
    for (const entry of readdirSync(at(folder), { encoding: 'latin1', withFileTypes: true })) {
      if (++seen % FILES_PER_TURN === 0) await nextTurn();
      const { name } = entry;
      const path = folder + name;
      const stats = wasOnlyRead ? undefined : lstatSync(at(path));
      const isFolder = (stats ?? entry).isDirectory();
      if (isFolder && stats && stats.mode !== folderMode) chmodSync(at(path), folderMode);
      const isKept = isFolder
        ? folders.has(path) && (await sweep(`${path}/`)).length > 0
        : files.has(path) && (!stats || stats.ctimeMs < readyAt);
      if (isKept) kept.push(name);
      else if (folder) renameSync(at(path), at(`${bin}${++seen}`));
    }
    return kept;
  }

  for (const name of await sweep('')) renameSync(at(name), asBytes(`${asText(to)}/${name}`));
}

/** A submodule counts as a file, so its folder is never kept. */
async function trackedIn({ git }: WorkCopy) {
  const { bytes } = await git.runForBytes(['ls-files', '-z']);
  const files = new Set(bytes.toString('latin1').split('\0'));
  const folders = new Set<string>();
  for (const file of files) {
    for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
      const folder = file.slice(0, end);
      if (folders.has(folder)) break;
      folders.add(folder);
    }
  }
  return { files, folders };
}
