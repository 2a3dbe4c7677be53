import fs from 'node:fs';
import { copyFile, link } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Git } from '../git/git';
import type { Repository } from '../git/repository';
import { Folder, inSlices, MB } from './folder';

export interface Stash {
  commit: string;
  message: string;
}

/** Where a repository's names point. */
export interface Tips {
  /** Absent before the first commit. */
  head?: string;
  refs: Record<string, string>;
  /** Newest first. */
  stashes: Stash[];
}

export async function readTips({ git }: Repository): Promise<Tips> {
  const [listing, head] = await Promise.all([
    git.line(['for-each-ref', '--format=%(refname) %(objectname) %(symref)']),
    git.line(['rev-parse', '--verify', '--quiet', 'HEAD'], { allow: [1] }),
  ]);
  const refs: Tips['refs'] = {};
  for (const [name, object, symbolic] of listing.split('\n').map((line) => line.split(' '))) {
    if (name && object && !symbolic && name !== 'refs/stash') refs[name] = object;
  }
  const stashLog = [
    'log',
    '-z',
    '-g',
    '--no-show-signature',
    '--format=%H %gs',
    'refs/stash',
    '--',
  ];
  const stashes = (/^refs\/stash /m.test(listing) ? await git.list(stashLog) : []).map((line) => {
    const space = line.indexOf(' ');
    return { commit: line.slice(0, space), message: line.slice(space + 1) };
  });
  return { head: head || undefined, refs, stashes };
}

/** The command that fails if an object is missing beneath what it is given. */
export const WALK = ['rev-list', '--quiet', '--objects', '--missing=allow-promisor'];

export const BRANCH = 'refs/heads/';

/** Those of `names`, which are objects or refs, that lead to no object. */
export async function missingOf(git: Git, names: string[]): Promise<Set<string>> {
  const input = names.map((name) => `${name}\n`).join('');
  const lines = (await git.line(['cat-file', '--batch-check'], { input })).split('\n');
  return new Set(names.filter((_, at) => lines[at]?.endsWith(' missing')));
}

/*
 * Git names each object file after its content and never changes it. So a copy of the history is
 * brought up to date, and put back, by copying the names that are missing.
 */
const OBJECT_FILE = /^([\da-f]{2}\/[\da-f]{38,62}|pack\/[\w-]+\.(pack|idx|promisor|mtimes))$/;

/** A larger pack is kept as a hard link, which takes no time or room and outlives its deletion. */
const LARGEST_COPY = 1024 * MB;

export function objectFiles(gitDir: string): string[] {
  const paths = [...new Folder(gitDir).walk('objects')].map((path) =>
    path.slice('objects/'.length),
  );
  return paths.filter((path) => OBJECT_FILE.test(path));
}

/** Says whether all were still there to copy: `git gc` may be at work. The default mode is git's own. */
export async function copyObjects(
  from: string,
  to: string,
  names: string[],
  mode = 0o444,
): Promise<boolean> {
  const source = new Folder(join(from, 'objects'));
  const present = new Set(objectFiles(to));
  const absent = names.filter((name) => !present.has(name));
  // Git takes a pack for whole once its index is there.
  absent.sort((a, b) => Number(a.endsWith('.idx')) - Number(b.endsWith('.idx')));
  const partial = join(to, 'objects', 'tmp_obj_citadel');
  const made = new Set<string>();
  let isWhole = true;
  for await (const name of inSlices(absent)) {
    const stats = source.stat(name);
    if (!stats?.isFile()) {
      isWhole &&= stats !== undefined;
      continue;
    }
    const [file, target] = [join(source.dir, name), join(to, 'objects', name)];
    if (!made.has(dirname(name))) fs.mkdirSync(dirname(target), { recursive: true });
    if (made.size === 0) fs.rmSync(partial, { force: true });
    made.add(dirname(name));
    const flags = fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL;
    if (stats.size > LARGEST_COPY)
      await link(file, partial).catch(() => copyFile(file, partial, flags));
    else if (stats.size > MB) await copyFile(file, partial, flags);
    else fs.copyFileSync(file, partial, flags);
    // A link shares its mode with the owner's file, and keeps it.
    if (stats.size <= LARGEST_COPY) fs.chmodSync(partial, mode);
    fs.renameSync(partial, target);
  }
  return isWhole;
}

/** Git in the copy at `dir`. It also sees whatever objects the owner's repository has now. */
export function gitInCopy(dir: string, from: Pick<Repository, 'commonDir' | 'objectFormat'>): Git {
  for (const folder of ['refs', 'objects/info'])
    fs.mkdirSync(join(dir, folder), { recursive: true });
  const files = {
    HEAD: 'ref: refs/heads/none\n',
    config: `[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = ${from.objectFormat}\n`,
    'objects/info/alternates': `${join(from.commonDir, 'objects')}\n`,
  };
  for (const [name, text] of Object.entries(files))
    fs.writeFileSync(join(dir, name), text, { mode: 0o600 });
  const shallow = join(from.commonDir, 'shallow');
  return new Git(dir).with({ env: { GIT_DIR: dir, GIT_SHALLOW_FILE: shallow } });
}
