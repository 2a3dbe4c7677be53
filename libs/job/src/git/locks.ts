import { existsSync, writeFileSync } from 'node:fs';
import { cp, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Git, GitError } from './git';

/** Git's own `index.lock` is empty or holds an index, so this text tells ours from any other. */
const OURS = 'Citadel is changing this checkout. If it was cut off, it removes this file itself.\n';

/** How long after its start a git command that was cut off is taken to have still been writing. */
const WRITING_MS = 60_000;
/** The coarsest file times in use. */
const CLOCK_TICK_MS = 2000;

export function busy(lock: string): GitError {
  const message = `Git is busy. If no git command is running, delete ${lock}.`;
  return new GitError(message, { code: 'git-busy' });
}

/** Where git keeps these of its files, which in a linked worktree is one of two folders. */
export async function gitPaths(git: Git, ...names: string[]): Promise<string[]> {
  const args = names.flatMap((name) => ['--git-path', name]);
  return (await git.line(['rev-parse', '--path-format=absolute', ...args])).split('\n');
}

/** Whether a git command that started at `startedAt` may be the last that wrote `path`. */
export async function writtenSoonAfter(path: string | Buffer, startedAt: number) {
  const stats = await stat(path).catch(() => undefined);
  const delay = stats ? stats.mtimeMs - startedAt : Infinity;
  return delay > -CLOCK_TICK_MS && delay < WRITING_MS;
}

/**
 * Removes those of `locks` that a cut `update-ref` of ours has left: they date from its run, and
 * are empty or name one of its `commits`. Call it only when that git is known to be dead.
 */
export async function removeRefLocks(locks: string[], startedAt: number, commits: string[]) {
  for (const lock of locks) {
    if (!(await writtenSoonAfter(lock, startedAt))) continue;
    const text = await readFile(lock, 'utf8').catch(() => undefined);
    if (text !== undefined && ['', ...commits].includes(text.trim()))
      await rm(lock, { force: true });
  }
}

/**
 * A checkout's index, locked by Citadel itself. Git works on a draft of it, so that wherever git
 * dies, the real index is whole and the lock can be told from another program's.
 */
export class LockedIndex {
  /** Works on the draft. */
  readonly git: Git;
  private readonly lock: string;
  private readonly draft: string;

  private constructor(
    checkout: Git,
    private readonly index: string,
  ) {
    this.lock = `${index}.lock`;
    this.draft = join(dirname(index), 'citadel-index');
    this.git = checkout.with({ env: { GIT_INDEX_FILE: this.draft } });
  }

  /** Takes the lock, or takes over one that Citadel left. Only a journal's writer or heir may. */
  static async take(checkout: Git): Promise<LockedIndex> {
    const [index = ''] = await gitPaths(checkout, 'index');
    const locked = new LockedIndex(checkout, index);
    try {
      writeFileSync(locked.lock, OURS, { flag: 'wx', flush: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      if (!(await locked.isOurs())) throw busy(locked.lock);
    }
    await locked.removeDraft();
    // Git goes by the index's own time to catch edits made in the second that it was written.
    if (existsSync(index)) await cp(index, locked.draft, { preserveTimestamps: true });
    return locked;
  }

  /** Removes a lock that Citadel left, and no other. */
  static async clear(checkout: Git): Promise<void> {
    const [index = ''] = await gitPaths(checkout, 'index');
    await new LockedIndex(checkout, index).release();
  }

  /** Makes the draft the real index. The lock stays. */
  async install(): Promise<void> {
    if (existsSync(this.draft)) await rename(this.draft, this.index);
  }

  async release(): Promise<void> {
    await this.removeDraft();
    if (await this.isOurs()) await rm(this.lock, { force: true });
  }

  private async isOurs(): Promise<boolean> {
    return (await readFile(this.lock, 'utf8').catch(() => '')) === OURS;
  }

  private async removeDraft(): Promise<void> {
    await Promise.all([this.draft, `${this.draft}.lock`].map((path) => rm(path, { force: true })));
  }
}
