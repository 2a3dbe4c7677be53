import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { watchPaths } from '@citadel/folder-watch';
import type { Config, ConfigFiles, Worker } from '../config';
import { CONFIG_ENTRIES } from '../files/config-files';
import { foldersOf, readLayers, type Layer } from '../files/layers';
import { resolveConfig } from '../load-config';
import { toRegistryError, type RegistryError } from '../registry-error';
import { configPaths } from './config-paths';
import type { Registry, RegistryEvents, RegistryOptions } from './registry';

/** Long enough for the steps of one save (move aside, create, write) to be seen as one. */
const SETTLE_MS = 40;

/** Loads the configuration and keeps it current. Rejects with a `RegistryError` if it is broken. */
export function openRegistry(options: RegistryOptions): Promise<Registry> {
  return new Promise((resolve) => resolve(new LiveRegistry(options)));
}

class LiveRegistry implements Registry {
  current: Config;
  error: RegistryError | undefined;
  readonly watched: string[];
  readonly #folders;
  readonly #options;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #stopWatches: (() => void)[];
  #settling: NodeJS.Timeout | undefined;
  #grace: { message: string; timer: NodeJS.Timeout } | undefined;
  #watchFailure: RegistryError | undefined;
  #resolved: { layers: Layer[]; config: Config } | undefined;
  #closed = false;

  constructor(options: RegistryOptions) {
    this.#options = options;
    this.#folders = foldersOf(options);
    this.watched = this.#folders
      .toReversed()
      .flatMap(({ dir }) => CONFIG_ENTRIES.map((entry) => join(dir, entry)));
    this.current = this.#read();
    this.#stopWatches = this.#folders.map(({ dir }) =>
      watchPaths({
        paths: () => configPaths(dir),
        onChange: () => this.#reloadSoon(),
        onError: (cause) => this.#onWatchError(dir, cause),
      }),
    );
    // A save may have landed between the first read and the start of watching.
    this.reload();
  }

  worker(id: string): Worker | undefined {
    return this.current.workers.find((worker) => worker.id === id.toLowerCase());
  }

  reload(): void {
    if (this.#closed) return;
    let next;
    try {
      next = this.#read();
    } catch (cause) {
      this.#reportIfLasting(
        toRegistryError(cause, 'UNREADABLE', this.#options.dir, 'cannot be loaded'),
      );
      return;
    }
    this.#accept(next);
  }

  preview(files: ConfigFiles): Config {
    return resolveConfig(readLayers(this.#folders, () => files));
  }

  on<Event extends keyof RegistryEvents>(event: Event, listener: RegistryEvents[Event]) {
    this.#events.on(event, listener);
    // Watching mostly fails while it starts, before anyone can listen.
    if (event === 'error' && this.#watchFailure) {
      process.nextTick(listener, this.#watchFailure);
    }
    return () => void this.#events.off(event, listener);
  }

  close(): Promise<void> {
    this.#closed = true;
    this.#events.removeAllListeners();
    clearTimeout(this.#settling);
    this.#endGrace();
    for (const stop of this.#stopWatches) stop();
    return Promise.resolve();
  }

  #read(): Config {
    const layers = readLayers(this.#folders, this.#options.filter);
    if (this.#resolved && isDeepStrictEqual(layers, this.#resolved.layers))
      return this.#resolved.config;
    this.#resolved = { layers, config: resolveConfig(layers) };
    return this.#resolved.config;
  }

  #reloadSoon(): void {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.reload(), SETTLE_MS);
  }

  #accept(next: Config): void {
    const { current: previous, error } = this;
    this.#endGrace();
    this.error = undefined;
    if (!isDeepStrictEqual(next, previous)) {
      this.current = next;
      this.#events.emit('change', next, previous);
    }
    if (error) this.#events.emit('mended', this.current);
  }

  /** Reports an error only if a second read, after the grace period, still finds it. */
  #reportIfLasting(error: RegistryError): void {
    const { message } = error;
    if (message === this.#grace?.message) return;
    this.#endGrace();
    if (message === this.error?.message) return;
    const timer = setTimeout(() => {
      this.reload();
      if (this.#grace?.timer !== timer) return;
      this.error = error;
      this.#report(error);
    }, this.#options.graceMs ?? 1000);
    this.#grace = { message, timer };
  }

  #endGrace(): void {
    clearTimeout(this.#grace?.timer);
    this.#grace = undefined;
  }

  #onWatchError(dir: string, cause: unknown): void {
    if (this.#watchFailure) return;
    const problem = 'cannot be watched in full, so edits may need a restart';
    this.#watchFailure = toRegistryError(cause, 'WATCH_FAILED', dir, problem);
    this.#report(this.#watchFailure);
  }

  #report(error: RegistryError): void {
    // With no listener, an emitter would throw this out of a timer and end the process.
    if (this.#events.listenerCount('error') > 0) this.#events.emit('error', error);
  }
}
