import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { RunnerError } from '../../runner-error';
import { realPath } from '../../sandbox/paths';
import { oldAmong } from '../old-threads';

/** A compaction begins a new session, so a thread has many, one after the other. */
export interface ThreadState {
  sessionId: string;
  /** What the session has yet to be told of those before it. */
  summary?: string;
}

const THREAD_ID = /^[0-9a-f-]{36}$/;

export const lost = (id: string) => new RunnerError('thread-lost', `There is no thread ${id}.`);

/** Removes the threads that no process has opened for a long time. */
export async function removeOldThreads(home: string, now = Date.now()): Promise<void> {
  const dirs = (await readdir(home)).filter((id) => THREAD_ID.test(id)).map((id) => join(home, id));
  for (const dir of await oldAmong(dirs, now)) await rm(dir, { recursive: true, force: true });
}

/** All that is stored of one thread. Its program sees `dir`, and no other thread's. */
export class ThreadFolder {
  readonly dir: string;
  readonly #top: string;

  constructor(
    home: string,
    readonly threadId: string = randomUUID(),
  ) {
    if (!THREAD_ID.test(threadId)) throw lost(threadId);
    this.#top = join(realPath(home), threadId);
    this.dir = join(this.#top, 'home');
  }

  async read(): Promise<ThreadState> {
    try {
      await utimes(this.#top, new Date(), new Date());
      return JSON.parse(await readFile(join(this.#top, 'thread.json'), 'utf8')) as ThreadState;
    } catch {
      throw lost(this.threadId);
    }
  }

  save(state: ThreadState): Promise<void> {
    return writeFileAtomic(join(this.#top, 'thread.json'), JSON.stringify(state));
  }

  async writeFiles(files: Record<string, string>): Promise<void> {
    await mkdir(this.dir, { recursive: true, mode: 0o700 });
    for (const [name, text] of Object.entries(files)) {
      const path = join(this.dir, name);
      // An earlier process could have left a link here.
      if (realPath(dirname(path)) !== dirname(path)) throw new Error(`${path} leads elsewhere`);
      await mkdir(dirname(path), { recursive: true });
      await rm(path, { force: true });
      await writeFile(path, text, { flag: 'wx' });
    }
  }

  remove(): Promise<void> {
    return rm(this.#top, { recursive: true, force: true });
  }
}
