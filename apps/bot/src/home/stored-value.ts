import type { Database } from './database';

/** One small value that outlives a restart. */
export class StoredValue<T> {
  readonly #key: string;

  constructor(
    private readonly db: Database,
    ...key: (string | number | undefined)[]
  ) {
    this.#key = JSON.stringify(key);
  }

  get(): T | undefined {
    return this.db.values<T>('SELECT value AS json FROM notes WHERE key = ?', this.#key)[0];
  }

  set(value: T): void {
    this.db.run('INSERT OR REPLACE INTO notes VALUES (?, ?)', this.#key, JSON.stringify(value));
  }

  clear(): void {
    this.db.run('DELETE FROM notes WHERE key = ?', this.#key);
  }
}
