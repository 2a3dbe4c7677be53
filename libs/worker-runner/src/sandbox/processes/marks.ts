import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { familyOf } from './family';
import { ownStart, processTable } from './process-table';

/**
 * A variable with a random name, which a process and all that it starts inherit. Unlike a pid it
 * is never reused, and it follows a command into a new process group or under a new parent.
 */
export interface Mark {
  env: Record<string, string>;
  /** Ends what has broken loose from the living process `pid`, such as `server &`. */
  endStrays(pid: number): Promise<unknown>;
  /** Ends every process with the mark, and forgets it. */
  end(): Promise<unknown>;
}

const MARK_NAME = /^CITADEL_MARK_[0-9A-F]{24}$/;
/** A process may fork while it is being ended, and one that waits for a disk may never end. */
const MAX_SWEEPS = 100;

async function endFamily(name: string, since: number, spare?: number): Promise<number> {
  const ended = new Set<number>();
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const pids = familyOf(processTable(name, since), spare).filter(kill);
    if (pids.length === 0) break;
    for (const pid of pids) ended.add(pid);
    await sleep(5);
  }
  return ended.size;
}

function kill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false; // It ended first.
  }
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
    return {
      env: { [name]: '1' },
      endStrays: (pid) => endFamily(name, since, pid).catch(() => 0),
      end: () => this.#end(name, since),
    };
  }

  async endOrphans(): Promise<number> {
    const { dir } = this;
    if (!dir) return 0;
    let ended = 0;
    for (const name of await readdir(dir).catch(() => [])) {
      if (!MARK_NAME.test(name) || this.#live.has(name)) continue;
      const since = Number(await readFile(join(dir, name), 'utf8').catch(() => ''));
      ended += await this.#end(name, since || 0);
    }
    return ended;
  }

  async #end(name: string, since: number): Promise<number> {
    try {
      const ended = await endFamily(name, since);
      if (this.dir) await rm(join(this.dir, name));
      return ended;
    } catch {
      // As with no file descriptor left. The record stays, so that a later runner finishes the job.
      return 0;
    } finally {
      this.#live.delete(name);
    }
  }
}
