import { existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fingerprint, isInside } from '@citadel/paths';
import { CONFIG_ENTRIES, type ConfigFiles } from '@citadel/registry';
import { CannotStore } from '../home/database';
import type { StoredValue } from '../home/stored-value';

/** Whether a change at `path`, which may be a link above it, changes the config in `dir`. */
export const changesConfig = (dir: string, path: string): boolean =>
  isInside(path, dir) || CONFIG_ENTRIES.some((name) => isInside(join(dir, name), path));

export interface GateMemory {
  /** The files when they were last known to be the owner's own. They may be broken. */
  trusted: string;
  /** The last trusted files that were valid. They serve while a change is held. */
  serving: ConfigFiles;
  /** A worker has been able to write since the files were last seen unchanged. */
  exposed: boolean;
}

export interface HeldChange {
  from: ConfigFiles;
  to: ConfigFiles;
  digest: string;
}

/** Uncut, so that a worker cannot prepare two changes that share one Apply button. */
const digestOf = (files: ConfigFiles) => fingerprint(Object.entries(files).sort(), 64);

/**
 * A link counts as a change even if it leads to the same text: it may lead to a place that a worker
 * can write later, while nobody writes in the project.
 */
function withLinks(dir: string, files: ConfigFiles): ConfigFiles {
  const isFolder = statSync(dir, { throwIfNoEntry: false })?.isDirectory();
  const links = [dir, ...(isFolder ? CONFIG_ENTRIES.map((name) => join(dir, name)) : [])]
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    .map((path) => `${path} is a link to ${readlinkSync(path)}\n`);
  return links.length > 0 ? { ...files, '(links)': links.join('') } : files;
}

/**
 * Holds back config changes that a worker may have made. The sandbox protects the files, but not
 * from a replaced link, a command that the owner allowed outside it, or a merge.
 */
export class ConfigGate {
  held: HeldChange | undefined;
  #memory: GateMemory | undefined;
  #passed: ConfigFiles = {};
  #writers = 0;

  constructor(
    private readonly dir: string,
    private readonly note: StoredValue<GateMemory>,
    private readonly onHeld: (change: HeldChange) => void,
  ) {
    this.#memory = note.get();
  }

  /** Of the files on disk, gives those that may serve. */
  readonly filter = (files: ConfigFiles): ConfigFiles => {
    // A project that has been moved away has not changed its configuration.
    if (!existsSync(dirname(this.dir))) return this.#passed;
    const onDisk = withLinks(this.dir, files);
    const digest = digestOf(onDisk);
    const memory = this.#memory;
    if (memory?.exposed && digest !== memory.trusted) {
      const isNew = this.held?.digest !== digest;
      this.held = { from: memory.serving, to: onDisk, digest };
      if (isNew) this.onHeld(this.held);
      return (this.#passed = memory.serving);
    }
    this.held = undefined;
    this.#remember({ trusted: digest, exposed: this.#writers > 0 });
    return (this.#passed = onDisk);
  };

  /** The files that last passed turned out valid. */
  markValid(): void {
    try {
      this.#remember({ serving: this.#passed });
    } catch (error) {
      // The files before them were the owner's too, so they can serve in their place.
      if (!(error instanceof CannotStore)) throw error;
    }
  }

  /** The owner has seen this very change. It applies at the next reload. */
  trust(digest: string): void {
    this.#remember({ trusted: digest });
  }

  /** The files as they last passed. */
  get passed(): Readonly<ConfigFiles> {
    return this.#passed;
  }

  /** Shows the owner the held change again. */
  remind(): void {
    if (this.held) this.onHeld(this.held);
  }

  /** The owner has had one file rewritten. Any other change is held as before. */
  trustEdit(name: string, text: string): void {
    this.trust(digestOf({ ...this.#passed, [name]: text }));
  }

  async whileExposed<T>(reload: () => void, work: () => Promise<T>): Promise<T> {
    reload();
    this.#writers++;
    try {
      this.#remember({ exposed: true });
      return await work();
    } finally {
      this.#writers--;
      reload();
    }
  }

  #remember(change: Partial<GateMemory>): void {
    const next = { trusted: '', serving: {}, exposed: false, ...this.#memory, ...change };
    if (JSON.stringify(next) === JSON.stringify(this.#memory)) return;
    this.note.set(next);
    this.#memory = next;
  }
}
