import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A project's checks, and the commands that ready a fresh checkout for them. */
export interface Commands {
  checks: string[];
  setup: string[];
}

/** A folder, as a toolchain looks at it. What cannot be read counts as empty. */
export class Folder {
  constructor(readonly dir: string) {}

  has(name: string): boolean {
    return existsSync(join(this.dir, name));
  }

  read(name: string): string {
    try {
      return new TextDecoder().decode(readFileSync(join(this.dir, name)));
    } catch {
      return '';
    }
  }

  /** Without hidden folders and installed packages. */
  children(): Folder[] {
    try {
      return readdirSync(this.dir, { withFileTypes: true })
        .filter((entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name))
        .map(({ name }) => new Folder(join(this.dir, name)));
    } catch {
      return [];
    }
  }

  /** The folders above it in its repository, nearest first. */
  parents(): Folder[] {
    const parent = new Folder(dirname(this.dir));
    return this.has('.git') || parent.dir === this.dir ? [] : [parent, ...parent.parents()];
  }
}
