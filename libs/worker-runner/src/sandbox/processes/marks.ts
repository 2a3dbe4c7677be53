import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { familyOf, headsOf } from './family';
import { ownStart, processTable, WRAPPER, type ProcessRow } from './process-table';

/**
 * A variable with a random name, which a process and all that it starts inherit. Unlike a pid it
 * is never reused, and it follows a command into a new process group or under a new parent.
 */
export interface Mark {
  env: Record<string, string>;
  /** For the sandbox around a program. It gets no SIGTERM, which would kill the program outright. */
  wrapperEnv: Record<string, string>;
  /** The living processes with the mark, and their descendants. */
  family(): number[];
  /** The programs that the others descend from, wrappers aside. */
  heads(): number[];
  /** Ends what has broken loose from the living process `pid`, such as `server &`. */
  endStrays(pid: number): Promise<unknown>;
  endAllBut(pids: number[]): Promise<unknown>;
  /** Kills every process with the mark, and forgets it. */
  end(): Promise<unknown>;
}

/** Between SIGTERM and SIGKILL. Claude Code takes up to 2 s to save a login that it is refreshing. */
export const GRACE_MS = 3000;
const MARK_NAME = /^CITADEL_MARK_[0-9A-F]{24}$/;
/** A process may fork while it is being ended, and one that waits for a disk may never end. */
const MAX_SWEEPS = 100;

type Table = () => ProcessRow[];

export function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false; // It ended first.
  }
}

/** Kills what `find` gives until it gives nothing, and names the killed. */
async function killAll(find: () => number[]): Promise<number[]> {
  const killed: number[] = [];
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const pids = find().filter((pid) => send(pid, 'SIGKILL'));
    if (pids.length === 0) break;
    killed.push(...pids);
    await sleep(5);
  }
  return killed;
}

/** Sends SIGTERM to the heads of a family, waits for them, and names the family as it was. */
async function askToEnd(table: Table): Promise<number[]> {
  const before = table();
  const asked = headsOf(before).filter((pid) => send(pid, 'SIGTERM'));
  const deadline = performance.now() + GRACE_MS;
  while (performance.now() < deadline && table().some(({ pid }) => asked.includes(pid))) {
    await sleep(25);
  }
  return familyOf(before);
}

/** Hands out marks, and keeps a file for each in `dir` so that a later runner can finish the job. */
export class Marks {
  readonly #live = new Set<string>();

  constructor(readonly dir: string | undefined) {}

  create(): Mark {
    const name = `CITADEL_MARK_${randomBytes(12).toString('hex').toUpperCase()}`;
    const since = ownStart();
    if (this.dir) {
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.dir, name), String(since));
    }
    this.#live.add(name);
    const table = () => processTable(name, since);
    return {
      env: { [name]: '1' },
      wrapperEnv: { [name]: WRAPPER },
      family: () => familyOf(table()),
      heads: () => headsOf(table()),
      endStrays: (pid) => killAll(() => familyOf(table(), pid)).catch(() => []),
      endAllBut: (kept) =>
        killAll(() => familyOf(table()).filter((pid) => !kept.includes(pid))).catch(() => []),
      end: () => this.#end(name, table),
    };
  }

  /** `beforeEnd` is awaited only if there are records of an earlier runner. */
  async endOrphans(beforeEnd: () => Promise<void> | undefined): Promise<number> {
    const { dir } = this;
    if (!dir) return 0;
    const records = await readdir(dir).catch(() => []);
    const names = records.filter((name) => MARK_NAME.test(name) && !this.#live.has(name));
    if (names.length > 0) await beforeEnd();
    const ended = await Promise.all(
      names.map(async (name) => {
        const since = Number(await readFile(join(dir, name), 'utf8').catch(() => ''));
        const table = () => processTable(name, since || 0);
        const asked = await askToEnd(table).catch(() => []);
        return [...asked, ...(await this.#end(name, table))];
      }),
    );
    return new Set(ended.flat()).size;
  }

  async #end(name: string, table: Table): Promise<number[]> {
    try {
      const killed = await killAll(() => familyOf(table()));
      if (this.dir) await rm(join(this.dir, name));
      return killed;
    } catch {
      // As with no file descriptor left. The record stays, so that a later runner finishes the job.
      return [];
    } finally {
      this.#live.delete(name);
    }
  }
}
