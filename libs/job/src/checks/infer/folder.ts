import { posix } from 'node:path';

/** The files of a commit or of a folder on disk, by their paths from its top. */
export interface Tree {
  has(path: string): boolean;
  /** What cannot be read counts as empty. */
  read(path: string): string;
  isExecutable(path: string): boolean;
}

/** The folder of a path. The top is `''`. */
export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

export const holds = (dir: string, path: string): boolean =>
  dir === '' || path === dir || path.startsWith(`${dir}/`);

/** The way from one folder of a tree to a path in it. */
export const between = (dir: string, path: string): string => posix.relative(`/${dir}`, `/${path}`);

/** A folder in a tree, as a toolchain looks at it. */
export class Folder {
  constructor(
    readonly tree: Tree,
    readonly dir: string,
  ) {}

  has(...names: string[]): boolean {
    return names.some((name) => this.tree.has(this.pathOf(name)));
  }

  read(name: string): string {
    return this.tree.read(this.pathOf(name));
  }

  pathOf(name: string): string {
    return posix.join(this.dir, name);
  }

  /** The folders above it, nearest first. */
  parents(): Folder[] {
    if (this.dir === '') return [];
    const parent = new Folder(this.tree, folderOf(this.dir));
    return [parent, ...parent.parents()];
  }
}
