import fs from 'node:fs';
import { posix } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import type { Repository } from '../git/repository';
import { setEntries } from '../git/staging';
import { fileState, openIfWhole, readBlob } from './aftermath';
import { Folder, inSlices, isLink, objectName, parentsOf } from './folder';
import { BRANCH, readTips } from './history';
import { isSameFile } from './lost-files';
import { reopen, restoreBranch, restoreHistory, restoreStash } from './restore-commits';
import {
  type FileState,
  type Loss,
  type RestoreOutcome,
  objectFormatOf,
  type LossReport,
  type Store,
  type WorkPath,
} from './store';
import { type Entry, isSameEntry, readIndex } from './survey';

/** What became of one loss. */
export type Restored = Pick<Loss, 'kind' | 'name'> & RestoreOutcome;

type FileLoss = Loss & { kind: 'file' };

/** In the project. It keeps itself out of git, since it may hold a copy of `.env`. */
const ASIDE = '.citadel-restore';

/** Brings back what a report names, each as far as it can without destroying anything. */
export class Restoration {
  readonly #work: Map<string, WorkPath>;
  readonly #folderModes: Map<string, number>;
  #repository: Promise<Repository> | undefined;
  #index: Promise<Map<string, Entry>> | undefined;

  constructor(
    private readonly store: Store,
    private readonly report: LossReport,
  ) {
    this.#work = new Map(report.work.map((item) => [item.path, item]));
    this.#folderModes = new Map(report.folders);
  }

  async run(): Promise<Restored[]> {
    const { losses, projectDir, work } = this.report;
    if (fs.realpathSync(projectDir) !== projectDir) {
      throw new Error(`${projectDir} now leads elsewhere, so nothing was restored.`);
    }
    // Moving a branch changes files, and that must not pass for a newer edit.
    const asLeft = new Set<Loss>();
    for await (const loss of inSlices(losses)) {
      if (loss.kind === 'file' && isSameFile(loss.left, await this.#now(loss.name)))
        asLeft.add(loss);
    }
    const stillDeleted = work.filter(({ path, file }) => !file && !this.#folder.stat(path));

    const results: Restored[] = [];
    const restore = async (loss: Loss): Promise<void> => {
      const outcome = await this.#restore(loss, asLeft.has(loss)).catch(
        (error: unknown): RestoreOutcome => ({ outcome: 'refused', reason: messageOf(error) }),
      );
      results.push({ kind: loss.kind, name: loss.name, ...outcome });
      if (loss.kind !== 'history' || outcome.outcome === 'refused') return;
      for (const branch of await this.#branchesBehind()) await restore(branch);
    };
    for await (const loss of inSlices(losses.toSorted((a, b) => this.#turn(a) - this.#turn(b)))) {
      await restore(loss);
    }
    // A branch that was moved forward has brought these with it.
    for (const { path } of stillDeleted) {
      if (this.#folder.file(path)) fs.rmSync(this.#folder.locate(path));
    }
    return results;
  }

  /** Commits come first, and a file is deleted before another needs its name for a folder. */
  #turn({ kind, name }: Loss): number {
    return kind === 'file' ? (this.#work.get(name)?.file ? 2 : 1) : 0;
  }

  async #restore(loss: Loss, isAsLeft: boolean): Promise<RestoreOutcome> {
    switch (loss.kind) {
      case 'file':
        return this.#restoreWork(loss, isAsLeft);
      case 'branch':
        return restoreBranch(await this.#open(), loss.name, loss.commit);
      case 'stash':
        return restoreStash(await this.#open(), { commit: loss.commit, message: loss.name });
      case 'history':
        return this.#restoreHistory(loss.files);
    }
  }

  async #restoreHistory(files: string[]): Promise<RestoreOutcome> {
    const { projectDir, history, work } = this.report;
    if (!history) throw new Error('The snapshot holds no history.');
    const wasWhole = await openIfWhole(projectDir, history);
    const hasAdded = await restoreHistory(this.store, projectDir, history, files);
    if (!wasWhole) for (const item of work) await this.#stage(item);
    return { outcome: wasWhole && !hasAdded ? 'already-there' : 'restored' };
  }

  /** With the history back, a branch may still be behind, as in a fresh clone. */
  async #branchesBehind(): Promise<Loss[]> {
    const { refs } = await readTips(await this.#open());
    return Object.entries(this.report.history?.refs ?? {})
      .filter(([ref, commit]) => ref.startsWith(BRANCH) && refs[ref] !== commit)
      .map(([ref, commit]) => ({
        kind: 'branch',
        name: ref.slice(BRANCH.length),
        how: 'moved',
        commit,
      }));
  }

  async #restoreWork(loss: FileLoss, isAsLeft: boolean): Promise<RestoreOutcome> {
    const item = this.#work.get(loss.name);
    if (!item) throw new Error('The snapshot does not hold it.');
    if (loss.tooLarge) throw new Error('It was too large to keep.');
    const { path, staged, file } = item;
    const result: RestoreOutcome =
      loss.how === 'unstaged'
        ? { outcome: 'already-there' }
        : await this.#restoreFile(item, loss, isAsLeft);
    if (staged === undefined) return result;

    const staging = result.outcome === 'put-aside' ? 'in-the-way' : await this.#stage(item);
    if (staging === 'staged' && result.outcome === 'already-there') return { outcome: 'restored' };
    if (staging !== 'in-the-way' || !staged || staged.object === file?.object) return result;
    const bytes = await readBlob((await this.#open()).git, staged.object);
    const at = bytes && (await this.#putAside('staged', path, bytes, parseInt(staged.mode, 8)));
    return at && result.outcome === 'already-there' ? { outcome: 'put-aside', at } : result;
  }

  async #restoreFile(
    { path, file, committed }: WorkPath,
    loss: FileLoss,
    isAsLeft: boolean,
  ): Promise<RestoreOutcome> {
    const now = await this.#now(path);
    if (isSameFile(file, now)) return { outcome: 'already-there' };
    const folder = this.#folder;
    const mayReplace =
      !now || isAsLeft || (committed !== undefined && now.object === committed.object);
    if (!file) {
      if (!mayReplace) throw new Error('You had deleted it, but it has been edited since.');
      fs.rmSync(folder.locate(path));
      return { outcome: 'restored' };
    }
    const bytes = await this.#content(file);
    const isFolder = folder.stat(path)?.isDirectory() && !removeIfEmpty(folder, path);
    if (!mayReplace || isFolder || !folder.isFree(path)) {
      return { outcome: 'put-aside', at: await this.#putAside('lost', path, bytes, file.mode) };
    }
    const isUncommitted = now && loss.how === 'overwritten' && now.object !== committed?.object;
    const newer = isUncommitted ? await folder.read(path) : undefined;
    if (isUncommitted && !newer) throw new Error('The file in its place cannot be read.');
    const replaced = now && newer && (await this.#putAside('replaced', path, newer, now.mode));
    this.#write(path, bytes, file.mode);
    return { outcome: 'restored', replaced };
  }

  /** Stages the owner's version again, unless the index has moved on. */
  async #stage({ path, staged, committed }: WorkPath) {
    if (staged === undefined) return 'already-there';
    const repository = await this.#open();
    const entry = (await (this.#index ??= readIndex(repository))).get(path);
    if (isSameEntry(entry, staged)) return 'already-there';
    if (!isSameEntry(entry, committed)) return 'in-the-way';
    const { mode, object } = staged ?? { ...committed, mode: '0' };
    await setEntries(repository.git, [`${mode} ${object ?? ''}\t${repository.prefix}${path}`]);
    return 'staged';
  }

  /** Never over another file: the owner may have worked on an earlier copy. */
  async #putAside(group: string, path: string, bytes: Buffer, mode: number): Promise<string> {
    const object = objectName(bytes, objectFormatOf(this.report));
    const ignore = `${ASIDE}/.gitignore`;
    if (!this.#folder.stat(ignore)?.isFile()) this.#write(ignore, Buffer.from('*\n'), 0o600);
    for (let copy = 1; ; copy++) {
      const at = posix.join(ASIDE, copy === 1 ? group : `${group}-${copy}`, path);
      if ((await this.#now(at))?.object === object) return at;
      if (this.#folder.stat(at) || !this.#folder.isFree(at)) continue;
      this.#write(at, bytes, mode);
      return at;
    }
  }

  /** By a rename, which replaces a link or a hard link and never writes through it. */
  #write(path: string, bytes: Buffer, mode: number): void {
    const folder = this.#folder;
    if (!folder.isFree(path))
      throw new Error(`A link or a file stands where ${path} needs a folder.`);
    for (const parent of parentsOf(path).filter((parent) => !this.#folder.stat(parent))) {
      const kept = parent === ASIDE ? 0o700 : this.#folderModes.get(parent);
      fs.mkdirSync(folder.locate(parent));
      if (kept !== undefined) fs.chmodSync(folder.locate(parent), kept | 0o700);
    }
    const partial = folder.locate(posix.join(posix.dirname(path), `${ASIDE}.partial`));
    fs.rmSync(partial, { force: true });
    if (isLink(mode)) fs.symlinkSync(bytes, partial);
    else {
      fs.writeFileSync(partial, bytes, { flag: 'wx', mode: 0o600 });
      fs.chmodSync(partial, mode & 0o777);
    }
    fs.renameSync(partial, folder.locate(path));
  }

  async #content({ object = '' }: FileState): Promise<Buffer> {
    const bytes = await this.store.content(object);
    if (bytes && objectName(bytes, objectFormatOf(this.report)) === object) return bytes;
    throw new Error('The kept copy is missing or damaged.');
  }

  #open(): Promise<Repository> {
    const { projectDir, history, losses, work } = this.report;
    if (!history) throw new Error('The snapshot holds no history.');
    const commits = losses.flatMap((loss) => ('commit' in loss ? loss.commit : []));
    const blobs = work.flatMap(({ staged }) => staged?.object ?? []);
    return (this.#repository ??= reopen(this.store, projectDir, history, [...commits, ...blobs]));
  }

  #now(path: string): Promise<FileState | undefined> {
    return fileState(this.#folder, path, this.report);
  }

  /** A fresh look each time, since restoring changes the folders. */
  get #folder(): Folder {
    return new Folder(this.report.projectDir);
  }
}

function removeIfEmpty(folder: Folder, path: string): boolean {
  const isEmpty = folder.walk(path).next().done === true;
  if (isEmpty) fs.rmSync(folder.locate(path), { recursive: true });
  return isEmpty;
}
