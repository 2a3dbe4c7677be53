import type { Config, ConfigFiles, ConfigLocation, Worker } from '../config';
import type { RegistryError } from '../registry-error';

/** What `openRegistry` takes. */
export interface RegistryOptions extends ConfigLocation {
  /**
   * Sees every read of the project's folder, valid or not, and returns the files to use. Return
   * earlier ones to hold a change back, and call `reload()` once it may pass.
   */
  filter?: (onDisk: ConfigFiles) => ConfigFiles;
  /** How long a file may stay broken, as it is during a save, before `error`. Default: 1000. */
  graceMs?: number;
}

/** The listeners that `registry.on` takes. */
export interface RegistryEvents {
  /** The configuration differs from the last. Reformatting a file is no change. */
  change: (config: Config, previous: Config) => void;
  /** Once for each broken state. The last good configuration goes on serving. */
  error: (error: RegistryError) => void;
  /** The files are good again after an `error`. It follows `change`, if there is one. */
  mended: (config: Config) => void;
}

/** A configuration that follows its files. */
export interface Registry {
  /** The last good configuration. */
  readonly current: Config;
  /** The last `error`, until the files are mended. */
  readonly error: RegistryError | undefined;
  /** The paths being watched, the project's first. They need not exist yet. */
  readonly watched: string[];
  /** Finds a worker, whatever the letter case of `id`. */
  worker(id: string): Worker | undefined;
  /** Reads the files now. It never throws: a broken file leads to `error`, as any other time. */
  reload(): void;
  /** What the project's folder would give if it held `files`. Throws a `RegistryError` if they are broken. */
  preview(files: ConfigFiles): Config;
  /** Adds a listener, and returns the function that removes it. */
  on<Event extends keyof RegistryEvents>(event: Event, listener: RegistryEvents[Event]): () => void;
  /** Stops watching. No event follows, and `current` stays readable. */
  close(): Promise<void>;
}
