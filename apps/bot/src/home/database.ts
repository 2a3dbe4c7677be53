import { closeSync, existsSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@citadel/plain-text';
import Sqlite from 'libsql';
import { Refusal } from '../refusal';
import { databaseFile, type Home } from './home';
import { MIGRATIONS } from './migrations';

type Value = string | number | Buffer | null;

const RETRY_MS = 500;

/** The bot's durable memory. It is held exclusively, which is also what keeps a home to one bot. */
export class Database {
  /** Hears of each write that the disk refuses. */
  onCannotStore: ((error: CannotStore) => void) | undefined;
  readonly #file: string;
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #inTransaction = false;

  constructor(home: Home) {
    const file = (this.#file = databaseFile(home));
    // SQLite gives its journal the mode of this file.
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
    this.#sqlite = new Sqlite(file, { timeout: 0 });
    try {
      this.#sqlite.exec(
        'PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL',
      );
      this.transaction(() => this.#migrate());
    } catch (error) {
      this.#sqlite.close();
      if (error instanceof Refusal || error instanceof CannotStore) throw error;
      if (/locked|busy/i.test(messageOf(error))) throw new AlreadyRunning(home);
      throw new Refusal(`${file} cannot be opened: ${messageOf(error)}`);
    }
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    try {
      return this.#prepare(sql).run(values).changes;
    } catch (cause) {
      if (!/^SQLITE_(FULL|IOERR)/.test(String((cause as { code?: string }).code))) throw cause;
      // A statement that failed stays in that state until it is prepared anew.
      this.#statements.delete(sql);
      const error = new CannotStore(this.#file, cause);
      this.onCannotStore?.(error);
      throw error;
    }
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepare(sql).all(values) as Row[];
  }

  /** The rows of a query whose one column, `json`, holds a stored value. */
  values<T>(sql: string, ...values: Value[]): T[] {
    return this.all<{ json: string }>(sql, ...values).map(({ json }) => JSON.parse(json) as T);
  }

  /** All of `work` is stored, or none of it. Inside another transaction, it joins that one. */
  transaction<T>(work: () => T): T {
    if (this.#inTransaction) return work();
    this.run('BEGIN IMMEDIATE');
    this.#inTransaction = true;
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      if (this.#sqlite.inTransaction) this.run('ROLLBACK');
      throw error;
    } finally {
      this.#inTransaction = false;
    }
  }

  /** Tries `work` until the disk takes what it stores. Rejects if `signal` aborts first. */
  async insist<T>(work: () => T | Promise<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof CannotStore)) throw error;
        await sleep(RETRY_MS, undefined, { signal });
      }
    }
  }

  /** A transaction that waits for room on the disk. With room, it is done when this returns. */
  commit(work: () => void, signal: AbortSignal): Promise<void> {
    return this.insist(() => this.transaction(work), signal);
  }

  close(): void {
    this.#statements.clear();
    this.#sqlite.close();
  }

  #prepare(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #migrate(): void {
    const version = this.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
    if (version > MIGRATIONS.length) {
      throw new Refusal(
        `${this.#file} was written by a newer Citadel. Upgrade Citadel to open it.`,
      );
    }
    if (version === MIGRATIONS.length) return;
    for (const migration of MIGRATIONS.slice(version)) this.#sqlite.exec(migration);
    this.#sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }
}

/** The disk is full, or failing. What was stored before is whole. */
export class CannotStore extends Error {
  override readonly name = 'CannotStore';
  readonly isCitadelError = true;
  readonly code = 'cannot-store';

  constructor(file: string, cause: unknown) {
    super(`Citadel cannot write ${file}: ${messageOf(cause)}`, { cause });
  }
}

class AlreadyRunning extends Refusal {
  constructor(home: Home) {
    super(`Citadel is already running on ${home.dir}. Stop it, or set another CITADEL_HOME.`);
  }
}
