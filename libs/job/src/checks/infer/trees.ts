import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { areIds, type Git } from '../../git/git';
import { Folder, type Tree } from './folder';

const decode = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

/** A worker may have put a link to a secret there, or a pipe, so only plain files are read. */
function diskTree(top: string): Tree {
  const statOf = (path: string) => {
    try {
      return lstatSync(join(top, path));
    } catch {
      return undefined;
    }
  };
  return {
    has: (path) => statOf(path) !== undefined,
    isExecutable: (path) => Boolean((statOf(path)?.mode ?? 0) & 0o100),
    read(path) {
      try {
        return statOf(path)?.isFile() ? decode(readFileSync(join(top, path))) : '';
      } catch {
        return '';
      }
    },
  };
}

/** A folder on disk. Its parents reach to the top of its repository, if it is in one. */
export function folderAt(dir: string): Folder {
  let top = dir;
  while (!existsSync(join(top, '.git')) && top !== dirname(top)) top = dirname(top);
  if (top === dirname(top)) top = dir;
  return new Folder(diskTree(top), relative(top, dir));
}

/** The files in a folder outside git, without hidden folders and what has been installed. */
export async function filesIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  if (entries.some(({ name }) => name === 'pyvenv.cfg' || name === 'CMakeCache.txt')) return [];
  const lists = entries.map(async (entry) => {
    if (!entry.isDirectory()) return [entry.name];
    if (/^\.|^(node_modules|target|dist|build)$/.test(entry.name)) return [];
    return (await filesIn(join(dir, entry.name))).map((path) => `${entry.name}/${path}`);
  });
  return (await Promise.all(lists)).flat();
}

/** The files of a commit, with no checkout. Read them inside `consult`. */
export class CommitTree implements Tree {
  private readonly texts = new Map<string, string>();
  private readonly wanted = new Set<string>();

  private constructor(
    private readonly git: Git,
    private readonly entries: Map<string, { mode: string; object: string }>,
  ) {}

  static async open(git: Git, commit: string): Promise<CommitTree> {
    const entries = new Map<string, { mode: string; object: string }>();
    const args = ['ls-tree', '-r', '-z', '--full-tree', commit];
    for (const line of await git.list(args, { lasting: areIds(commit) })) {
      const tab = line.indexOf('\t');
      const object = line.slice(line.lastIndexOf(' ', tab) + 1, tab);
      entries.set(line.slice(tab + 1), { mode: line.slice(0, 6), object });
    }
    return new CommitTree(git, entries);
  }

  get paths(): string[] {
    return [...this.entries.keys()];
  }

  get links(): string[] {
    return [...this.entries].filter(([, { mode }]) => mode === '120000').map(([path]) => path);
  }

  has(path: string): boolean {
    return this.entries.has(path);
  }

  isExecutable(path: string): boolean {
    return this.entries.get(path)?.mode === '100755';
  }

  read(path: string): string {
    const entry = this.entries.get(path);
    if (!entry?.mode.startsWith('100')) return '';
    if (!this.texts.has(entry.object)) this.wanted.add(entry.object);
    return this.texts.get(entry.object) ?? '';
  }

  /**
   * Gives the answer of a pure function that reads files. It is asked again until it has had every
   * file that it wants, so that a few calls of git serve any number of packages.
   */
  async consult<T>(ask: () => T): Promise<T> {
    for (;;) {
      const answer = ask();
      if (this.wanted.size === 0) return answer;
      await this.fetch([...this.wanted]);
      this.wanted.clear();
    }
  }

  private async fetch(objects: string[]): Promise<void> {
    const input = `${objects.join('\n')}\n`;
    const { bytes } = await this.git.runForBytes(['cat-file', '--batch=%(objectsize)'], {
      input,
      lasting: true,
    });
    let at = 0;
    for (const object of objects) {
      const start = bytes.indexOf('\n', at) + 1;
      const size = Number(bytes.toString('utf8', at, start));
      if (Number.isNaN(size)) throw new Error(`Git has no object ${object}.`);
      this.texts.set(object, decode(bytes.subarray(start, start + size)));
      at = start + size + 1;
    }
  }
}
