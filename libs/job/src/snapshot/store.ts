import fs from 'node:fs';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Repository } from '../git/repository';
import { inSlices, MB } from './folder';
import { objectFiles, type Tips } from './history';
import type { Uncommitted } from './survey';

/** A file or link on disk. */
export interface FileState {
  mode: number;
  size: number;
  stamp: string;
  /** Absent if it was too large, or could not be read. */
  object?: string;
}

/** An uncommitted path, and its file unless the owner has deleted that. */
export interface WorkPath extends Uncommitted {
  file?: FileState;
}

export interface History extends Tips, Omit<Repository, 'git' | 'conversions'> {
  objects: string[];
  /** The small files without which git does not know the repository, by their whole path. */
  controls: Record<string, string>;
}

export interface Snapshot {
  takenAt: number;
  projectDir: string;
  skip: string[];
  work: WorkPath[];
  /** The modes of the folders above `work`. */
  folders: [string, number][];
  history?: History;
}

/** Something that a snapshot holds and the project no longer does. */
export type Loss =
  | {
      kind: 'file';
      /** From the project's folder. */
      name: string;
      /** `reverted`: put back to what is committed. `unstaged`: only its staged version is gone. */
      how: 'deleted' | 'reverted' | 'overwritten' | 'unstaged';
      /** It was too large to keep, so it cannot be restored. */
      tooLarge?: true;
      /** What stood in its place. */
      left?: FileState;
    }
  /** Commits on a detached HEAD are named `HEAD`. */
  | { kind: 'branch'; name: string; how: 'deleted' | 'moved'; commit: string }
  | { kind: 'stash'; name: string; commit: string }
  /** Git's own files, and with them the committed `files` that are gone too. */
  | { kind: 'history'; name: string; files: string[] };

/** A snapshot, cut down to what was lost of it. */
export interface LossReport extends Snapshot {
  foundAt: number;
  losses: Loss[];
}

interface Shelves {
  /** Not compared yet. */
  open: Snapshot;
  lost: LossReport;
  /** The last one, which spares the next from reading and copying what has not changed. */
  latest: Snapshot;
}

export const objectFormatOf = ({ history }: Snapshot): string => history?.objectFormat ?? 'sha1';

/** What reports may hold on to, beyond the newest and the project as it is. */
const REPORTS_BYTES = 2048 * MB;

/** One project's snapshots on disk. They share each file's content, and one copy of the history. */
export class Store {
  readonly historyDir: string;

  constructor(readonly dir: string) {
    this.historyDir = join(dir, 'history');
  }

  prepare(): void {
    for (const name of ['open', 'lost', 'latest', 'files', 'history']) {
      fs.mkdirSync(join(this.dir, name), { recursive: true, mode: 0o700 });
    }
  }

  async get<Shelf extends keyof Shelves>(shelf: Shelf, id: string) {
    const file = this.#record(shelf, id);
    if (!fs.existsSync(file)) return undefined;
    return JSON.parse(await readFile(file, 'utf8')) as Shelves[Shelf];
  }

  async put<Shelf extends keyof Shelves>(shelf: Shelf, id: string, record: Shelves[Shelf]) {
    await writeFileAtomic(this.#record(shelf, id), JSON.stringify(record), { mode: 0o600 });
  }

  /** Makes an open snapshot the latest. */
  close(id: string): void {
    fs.renameSync(this.#record('open', id), this.#record('latest', 'latest'));
  }

  remove(shelf: keyof Shelves, id: string): Promise<void> {
    return rm(this.#record(shelf, id), { force: true });
  }

  async all<Shelf extends keyof Shelves>(shelf: Shelf): Promise<[string, Shelves[Shelf]][]> {
    const records: [string, Shelves[Shelf]][] = [];
    for (const name of await namesIn(join(this.dir, shelf))) {
      const id = decodeURIComponent(name.replace(/\.json$/, ''));
      const record = await this.get(shelf, id);
      if (record) records.push([id, record]);
    }
    return records;
  }

  /** The objects whose content is here. */
  async contents(): Promise<Set<string>> {
    return new Set(await namesIn(join(this.dir, 'files')));
  }

  async keep(object: string, bytes: Buffer): Promise<void> {
    const partial = this.#content('partial');
    if (bytes.length > MB) await writeFile(partial, bytes, { mode: 0o600 });
    else fs.writeFileSync(partial, bytes, { mode: 0o600 });
    fs.renameSync(partial, this.#content(object));
  }

  content(object: string): Promise<Buffer | undefined> {
    return readFile(this.#content(object)).catch(() => undefined);
  }

  /** Deletes the oldest reports past the bound, and then all that no record needs. */
  async sweep(): Promise<void> {
    const current = [...(await this.all('open')), ...(await this.all('latest'))];
    const reports = (await this.all('lost')).sort(([, a], [, b]) => b.foundAt - a.foundAt);
    if (current.length + reports.length === 0)
      return rm(this.dir, { recursive: true, force: true });

    const needed = new Set(current.flatMap(([, snapshot]) => filesOf(snapshot)));
    let bytes = 0;
    for (const [at, [id, report]] of reports.entries()) {
      const own = filesOf(report).filter((file) => !needed.has(file));
      if (at > 0) for await (const file of inSlices(own)) bytes += this.#sizeOf(file);
      if (bytes > REPORTS_BYTES) await this.remove('lost', id);
      else for (const file of own) needed.add(file);
    }
    const stored = [
      ...[...(await this.contents())].map(contentFile),
      ...objectFiles(this.historyDir).map(historyFile),
    ];
    for await (const file of inSlices(stored.filter((file) => !needed.has(file)))) {
      fs.rmSync(join(this.dir, file), { force: true });
    }
  }

  #sizeOf(file: string): number {
    return fs.statSync(join(this.dir, file), { throwIfNoEntry: false })?.size ?? 0;
  }

  #record(shelf: keyof Shelves, id: string): string {
    return join(this.dir, shelf, `${encodeURIComponent(id)}.json`);
  }

  #content(object: string): string {
    return join(this.dir, contentFile(object));
  }
}

const contentFile = (object: string) => `files/${object}`;
const historyFile = (name: string) => `history/objects/${name}`;
const namesIn = async (dir: string) => (fs.existsSync(dir) ? readdir(dir) : []);

function filesOf({ work, history }: Snapshot): string[] {
  const contents = work.flatMap(({ file }) => (file?.object ? contentFile(file.object) : []));
  return [...contents, ...(history?.objects.map(historyFile) ?? [])];
}

/** What came of restoring a loss. */
export type RestoreOutcome =
  /** `replaced` is where the file that stood in its place is now. */
  | { outcome: 'restored'; replaced?: string }
  | { outcome: 'already-there' }
  /** Something newer has its place and stays. What was lost is `at` another path or branch. */
  | { outcome: 'put-aside'; at: string }
  | { outcome: 'refused'; reason: string };
