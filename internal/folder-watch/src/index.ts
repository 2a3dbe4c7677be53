import { existsSync, statSync, watch, type FSWatcher } from 'node:fs';
import { basename, dirname } from 'node:path';
import { targetOf } from '@citadel/paths';

/** No event tells that a folder further up, or a link on the way, was replaced. */
const POLL_MS = 1000;

export interface WatchOptions {
  /**
   * The absolute paths to watch: files, and folders with their direct entries. They need not exist.
   * It is asked again whenever something is added, removed or replaced.
   */
  paths: () => readonly string[];
  /** Something may have changed. A burst of events makes one call. */
  onChange: () => void;
  /** A path cannot be watched. The others still are. */
  onError: (cause: unknown, path: string) => void;
}

/** Why an existing file or folder is watched. */
interface Interest {
  /** The entries whose events count. */
  names: Set<string> | 'all';
  /** Whether a failure to watch it is an error. A parent may be closed to us, and is only a help. */
  required: boolean;
}

/**
 * Watches paths even as they appear, go, are replaced or become links, and gives the function that
 * stops it. Nothing after its return is missed. It keeps the process alive.
 */
export function watchPaths(options: WatchOptions): () => void {
  const watcher = new PathWatcher(options);
  return () => watcher.close();
}

class PathWatcher {
  readonly #watches = new Map<string, { identity: string; watcher: FSWatcher | undefined }>();
  readonly #poll = setInterval(() => {
    if (this.#replaced().length > 0) this.#notice(true);
  }, POLL_MS).unref();
  #interests = new Map<string, Interest>();
  #pending: NodeJS.Immediate | undefined;
  #mayHaveMoved = false;

  constructor(private readonly options: WatchOptions) {
    this.#attachAll();
  }

  close(): void {
    clearInterval(this.#poll);
    clearImmediate(this.#pending);
    for (const path of this.#watches.keys()) this.#detach(path);
  }

  #attachAll(): void {
    for (const path of this.#replaced()) this.#detach(path);
    // Repeats until nothing is new, since a folder can gain an entry just before its watch starts.
    let missing;
    do {
      this.#interests = interestsOf(this.options);
      missing = [...this.#interests.keys()].filter((path) => !this.#watches.has(path));
      for (const path of missing) this.#attach(path);
    } while (missing.length > 0);
    for (const path of this.#watches.keys()) if (!this.#interests.has(path)) this.#detach(path);
  }

  #attach(path: string): void {
    const identity = identityOf(path);
    let watcher;
    try {
      watcher = watch(path, (event, name) => this.#onEvent(path, event, name));
      watcher.on('error', () => this.#onEvent(path, 'rename', null));
    } catch (cause) {
      if (!existsSync(path)) return;
      if (this.#interests.get(path)?.required) this.options.onError(cause, path);
    }
    this.#watches.set(path, { identity, watcher });
  }

  #detach(path: string): void {
    this.#watches.get(path)?.watcher?.close();
    this.#watches.delete(path);
  }

  #onEvent(path: string, event: 'rename' | 'change', name: string | null): void {
    if (name === null || (event === 'rename' && name === basename(path))) {
      // The watched thing itself may be gone, and its successor can have the same identity.
      this.#detach(path);
      this.#notice(true);
      return;
    }
    const names = this.#interests.get(path)?.names;
    if (names === 'all' || names?.has(name)) this.#notice(event === 'rename');
  }

  /** The watched paths that lead to something else now. */
  #replaced(): string[] {
    return [...this.#watches].flatMap(([path, { identity }]) =>
      identityOf(path) === identity ? [] : path,
    );
  }

  #notice(mayHaveMoved: boolean): void {
    this.#mayHaveMoved ||= mayHaveMoved;
    this.#pending ??= setImmediate(() => {
      if (this.#mayHaveMoved) this.#attachAll();
      this.#mayHaveMoved = false;
      this.#pending = undefined;
      this.options.onChange();
    });
  }
}

/** For each path, and for where its links lead: the nearest thing that exists, and its parent. */
function interestsOf({ paths, onError }: WatchOptions): Map<string, Interest> {
  const interests = new Map<string, Interest>();

  function add(path: string, name: string | undefined, required: boolean): void {
    const known = interests.get(path) ?? { names: new Set(), required };
    const names = known.names === 'all' || name === undefined ? 'all' : known.names.add(name);
    interests.set(path, { names, required: known.required || required });
  }

  function addNearest(path: string, name?: string): void {
    if (!existsSync(path)) return addNearest(dirname(path), basename(path));
    add(path, name, true);
    add(dirname(path), basename(path), false);
  }

  for (const path of paths()) {
    addNearest(path);
    try {
      const target = targetOf(path);
      if (target !== path) addNearest(target);
    } catch (cause) {
      // A file where a folder should be is watched like a missing folder.
      if ((cause as NodeJS.ErrnoException).code !== 'ENOTDIR') onError(cause, path);
    }
  }
  return interests;
}

/** Includes the time of birth, since a new folder may get the inode of one that was deleted. */
function identityOf(path: string): string {
  try {
    const { dev, ino, birthtimeMs } = statSync(path);
    return `${dev}:${ino}:${birthtimeMs}`;
  } catch {
    return 'gone';
  }
}
