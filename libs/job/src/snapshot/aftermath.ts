import { posix } from 'node:path';
import { changedEntries, isAbsent } from '../git/diff';
import { type Git, GitError } from '../git/git';
import type { Repository } from '../git/repository';
import { Folder, identityOf, inSlices, objectName, stampOf } from './folder';
import { gitInCopy, missingOf, objectFiles, readTips, type Tips, WALK } from './history';
import { type FileState, type History, objectFormatOf, type Snapshot, type Store } from './store';
import { repositoryOf, survey } from './survey';
import { hasMovedInto, isEditOf, textLines } from './survival';
import { isUntouched, LARGEST_FILE } from './take';

/** A file's content at some time, with the committed content that it grew from. */
export interface Version {
  path: string;
  object: string;
  base?: string;
}

/** How many new commits, and how many new files, are searched for work that has moved. */
const MOST_SEARCHED = 200;

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** The project after a run, beside the snapshot from before it. */
export class Aftermath {
  readonly folder: Folder;
  /** Sees the objects of both times. Absent outside git. */
  readonly git: Git | undefined;
  readonly #states = new Map<string, FileState | undefined>();
  readonly #onDisk = new Map<string, string>();
  readonly #known: Map<string, FileState | undefined>;

  private constructor(
    private readonly store: Store,
    readonly before: Snapshot,
    /** Absent outside git, and where git's own files were lost. */
    readonly now?: { repository: Repository; tips: Tips },
  ) {
    this.folder = new Folder(before.projectDir);
    this.git = before.history && gitInCopy(store.historyDir, before.history);
    this.#known = new Map(before.work.map(({ path, file }) => [path, file]));
  }

  static async of(store: Store, before: Snapshot): Promise<Aftermath> {
    const { projectDir, history } = before;
    return new Aftermath(store, before, history && (await openIfWhole(projectDir, history)));
  }

  async fileAt(path: string): Promise<FileState | undefined> {
    if (!this.#states.has(path)) {
      const known = this.#known.get(path);
      const stats = this.folder.file(path);
      const isSame = known && stats && isUntouched(known, stats, this.before.takenAt);
      const state = isSame ? known : await fileState(this.folder, path, this.before);
      this.#states.set(path, state);
      if (state?.object) this.#onDisk.set(state.object, path);
    }
    return this.#states.get(path);
  }

  /** The commits that branches, or HEAD, have come to point at. */
  get newTips(): string[] {
    const [then, now] = [this.before.history, this.now?.tips];
    if (!then || !now) return [];
    const moved = Object.entries(now.refs).flatMap(([name, commit]) =>
      name.startsWith('refs/heads/') && then.refs[name] !== commit ? commit : [],
    );
    return [...new Set(now.head && now.head !== then.head ? [now.head, ...moved] : moved)];
  }

  /** What is uncommitted now, by path. */
  readonly uncommitted = once(async () => {
    const all = await survey(this.folder, this.now?.repository, this.before.skip);
    return new Map(all.map((one) => [one.path, one]));
  });

  readonly #committed = once(() => this.#versionsInNewCommits());
  readonly #committedPaths = once(
    async () => new Set((await this.#committed()).map(({ path }) => path)),
  );

  async isInNewCommit(path: string): Promise<boolean> {
    return (await this.#committedPaths()).has(path);
  }

  /** What the run has written, to files or in new commits. */
  readonly #written = once(async () => {
    const versions = [...(await this.#writtenFiles()), ...(await this.#committed())];
    const byPath = new Map<string, string[]>();
    for (const { path, object } of versions)
      byPath.set(path, [...(byPath.get(path) ?? []), object]);
    return { byPath, objects: new Set(versions.map(({ object }) => object)) };
  });

  readonly #newLines = once(async () => {
    const lines = new Set<string>();
    for (const object of [...(await this.#written()).objects].slice(0, MOST_SEARCHED)) {
      for (const line of textLines(await this.read(object))) lines.add(line);
    }
    return lines;
  });

  /** Whether the work in `version` lives on: in its own file, in another, or in a new commit. */
  async survives(version: Version, { exactly = false } = {}): Promise<boolean> {
    const current = (await this.fileAt(version.path))?.object;
    if (current && (await this.isEdit(version, current))) return true;
    return this.livesElsewhere(version, { exactly });
  }

  /** With `exactly`, a file that merely shares most of its lines does not count. */
  async livesElsewhere(version: Version, { exactly = false } = {}): Promise<boolean> {
    const { path, object, base } = version;
    const written = await this.#written();
    if (written.objects.has(object)) return true;
    for (const later of written.byPath.get(path) ?? []) {
      if (await this.isEdit(version, later)) return true;
    }
    const work = exactly || written.objects.size === 0 ? undefined : await this.read(object);
    return work !== undefined && hasMovedInto(work, await this.#newLines(), await this.read(base));
  }

  /** For a file whose content is unknown. */
  async hasMoved(file: FileState): Promise<boolean> {
    return (await this.#identities()).has(identityOf(file.stamp));
  }

  readonly #identities = once(async () => {
    const identities = new Set<string>();
    for await (const path of inSlices((await this.uncommitted()).keys())) {
      const stats = this.folder.file(path);
      if (stats) identities.add(identityOf(stampOf(stats)));
    }
    return identities;
  });

  async isEdit({ object, base }: Version, later: string): Promise<boolean> {
    if (later === object) return true;
    if (later === base) return false;
    const [work, now, committed] = await Promise.all(
      [object, later, base].map((one) => this.read(one)),
    );
    return work !== undefined && now !== undefined && isEditOf(work, now, committed);
  }

  /** What `to` holds that `from` does not, by path from the project's folder. */
  async versionsBetween(from: string, to: string): Promise<Version[]> {
    const entries = this.git ? await changedEntries(this.git, from, to) : [];
    return entries
      .filter((entry) => !isAbsent(entry.to))
      .map((entry) => ({
        path: this.#fromProject(entry.path),
        object: entry.to.object,
        base: isAbsent(entry.from) ? undefined : entry.from.object,
      }));
  }

  async read(object?: string): Promise<Buffer | undefined> {
    if (object === undefined) return undefined;
    const path = this.#onDisk.get(object);
    const bytes = await (path ? this.folder.read(path) : this.store.content(object));
    return bytes ?? (this.git && readBlob(this.git, object));
  }

  async #writtenFiles(): Promise<Version[]> {
    const written: Version[] = [];
    // Without the history, a file that was there all along would pass for a new one.
    if (this.before.history && !this.now) return written;
    for await (const { path, committed } of inSlices((await this.uncommitted()).values())) {
      const object = (await this.fileAt(path))?.object;
      const base = committed?.object;
      if (!object || object === base || object === this.#known.get(path)?.object) continue;
      written.push({ path, object, base });
    }
    return written;
  }

  async #versionsInNewCommits(): Promise<Version[]> {
    const { git, newTips, before } = this;
    if (!git || !before.history || newTips.length === 0) return [];
    const old = Object.values(before.history.refs).map((commit) => `^${commit}`);
    const input = `${[...newTips, ...old].join('\n')}\n`;
    const commits = await git.line(
      ['rev-list', `-${MOST_SEARCHED}`, '--ignore-missing', '--stdin'],
      { input },
    );
    const diff = ['diff-tree', '-z', '-r', '-m', '--root', '--diff-filter=d', '--stdin'];
    const { text } = await git.run(diff, { input: `${commits}\n` });
    return [...text.matchAll(/:\d+ \d+ \w+ (\w+) \w+\0([^\0]+)\0/g)].map(
      ([, object = '', path = '']) => ({ path: this.#fromProject(path), object }),
    );
  }

  #fromProject(path: string): string {
    return posix.relative(`/${this.before.history?.prefix ?? ''}`, `/${path}`);
  }
}

export async function fileState(folder: Folder, path: string, like: Snapshot) {
  const stats = folder.file(path);
  if (!stats) return undefined;
  const bytes = stats.size <= LARGEST_FILE ? await folder.read(path, stats) : undefined;
  const object = bytes && objectName(bytes, objectFormatOf(like));
  return { mode: stats.mode, size: stats.size, stamp: stampOf(stats), object } satisfies FileState;
}

export async function readBlob(git: Git, object: string): Promise<Buffer | undefined> {
  const options = { allow: [128], maxBytes: LARGEST_FILE };
  const { bytes, exitCode, cut } = await git.runForBytes(['cat-file', 'blob', object], options);
  return exitCode === 0 && !cut ? bytes : undefined;
}

/** The project's repository, if it is still the one in `history` and git can read all of it. */
export async function openIfWhole(projectDir: string, history: History) {
  try {
    const repository = await repositoryOf(projectDir);
    if (repository?.gitDir !== history.gitDir || repository.root !== history.root) return undefined;
    const { git, commonDir } = repository;
    if (commonDir !== history.commonDir) return undefined;
    const tips = await readTips(repository);
    if (!tips.head && history.head && (await missingOf(git, [history.head])).size > 0)
      return undefined;
    // Object files also go when git repacks them, so only a walk through the history can tell.
    const present = new Set(objectFiles(commonDir));
    if (history.objects.some((name) => !present.has(name))) {
      await git.run([...WALK, '--all', '--indexed-objects']);
    }
    return { repository, tips };
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}
