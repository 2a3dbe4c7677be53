import { readdirSync, type Dirent } from 'node:fs';
import { dirname, join } from 'node:path';
import { stampOf } from '@citadel/paths';
import { ENV_FILE_NAME } from './env-file';

const NOT_THE_PROJECTS = new Set(['.git', 'node_modules']);
/** A folder with one of these is a Python environment or a cache. */
const GENERATED_MARKS = new Set(['pyvenv.cfg', 'CACHEDIR.TAG']);

const FIRST_SLICE_MS = 1000;
const SLICE_MS = 1;
const PAUSE_MS = 4;
/** A search rests this many times as long as it worked, so it takes 1% of the time at most. */
const REST_FACTOR = 100;

interface Listing {
  stamp: string | undefined;
  folders: string[];
}

/**
 * Keeps track of the env files under some folders. It uses no watcher, since those are scarce and
 * a large repository would take thousands.
 */
export class EnvFileSearch {
  readonly #files = new Set<string>();
  readonly #listings = new Map<string, Listing>();
  /** The folders that the search under way has yet to visit. */
  #ahead = new Set<string>();
  #workedMs = 0;
  #restsUntil = 0;

  constructor(
    private readonly roots: string[],
    private readonly skipped: string[],
  ) {
    this.#search(FIRST_SLICE_MS);
  }

  /**
   * The roots, and the folders that have had an env file, are looked at on every call. The others
   * are searched in short slices, of which only the first holds up the caller.
   */
  files(): ReadonlySet<string> {
    for (const dir of new Set([...this.roots, ...[...this.#files].map(dirname)])) this.#list(dir);
    if (this.#ahead.size === 0 && performance.now() >= this.#restsUntil) this.#search(SLICE_MS);
    return this.#files;
  }

  #search(firstSliceMs: number): void {
    this.#ahead = new Set(this.roots);
    this.#workedMs = 0;
    this.#work(firstSliceMs);
  }

  #work(sliceMs: number): void {
    const started = performance.now();
    for (const dir of this.#ahead) {
      this.#ahead.delete(dir);
      for (const folder of this.#list(dir)) this.#ahead.add(folder);
      if (performance.now() - started > sliceMs) break;
    }
    const now = performance.now();
    // Neither the first listing of every folder nor a stall of the machine earns a long rest.
    this.#workedMs += Math.min(now - started, SLICE_MS);
    this.#restsUntil = now + this.#workedMs * REST_FACTOR;
    if (this.#ahead.size > 0) setTimeout(() => this.#work(SLICE_MS), PAUSE_MS).unref();
  }

  /** Notes the env files in `dir`, and gives its subfolders. */
  #list(dir: string): string[] {
    const stamp = stampOf(dir);
    const known = this.#listings.get(dir);
    if (stamp && stamp === known?.stamp) return known.folders;

    const all = entriesOf(dir);
    // `python -m venv .` makes the project itself an environment.
    const isGenerated =
      !this.roots.includes(dir) && all.some(({ name }) => GENERATED_MARKS.has(name));
    const entries = isGenerated ? [] : all;
    for (const entry of entries) {
      if (ENV_FILE_NAME.test(entry.name) && !entry.isDirectory()) {
        this.#files.add(join(dir, entry.name));
      }
    }
    const folders = entries
      .filter((entry) => entry.isDirectory() && !NOT_THE_PROJECTS.has(entry.name))
      .map(({ name }) => join(dir, name))
      .filter((path) => !this.skipped.includes(path) && !this.roots.includes(path));
    this.#listings.set(dir, { stamp, folders });
    return folders;
  }
}

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return []; // What this user cannot read, no worker can print.
  }
}
