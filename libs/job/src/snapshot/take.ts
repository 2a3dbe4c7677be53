import { realpathSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { isPlaceholderFile } from '@citadel/paths';
import { GitError } from '../git/git';
import type { Repository } from '../git/repository';
import { Folder, inSlices, MB, objectName, parentsOf, stampOf } from './folder';
import { copyObjects, objectFiles, readTips } from './history';
import {
  type FileState,
  type History,
  objectFormatOf,
  type Snapshot,
  type Store,
  type WorkPath,
} from './store';
import { repositoryOf, survey, type Uncommitted } from './survey';

export const LARGEST_FILE = 100 * MB;
const LARGEST_IGNORED_FILE = 10 * MB;
/** For all files together. The smallest come first. */
const MOST_BYTES = 1024 * MB;

/** The coarsest clock of a file system. Within one tick, a file can change and keep its stamp. */
const TICK_MS = 2000;

/** Whether a file is surely as it was at `seenAt`, without reading it. */
export const isUntouched = (known: FileState, stats: Stats, seenAt: number): boolean =>
  known.stamp === stampOf(stats) && stats.ctimeMs < seenAt - TICK_MS;

export async function takeSnapshot(store: Store, dir: string, skip: string[]): Promise<Snapshot> {
  const start = { takenAt: Date.now(), projectDir: realpathSync(dir), skip: [...skip, store.dir] };
  const folder = new Folder(start.projectDir);
  store.prepare();
  const look = async (repository?: Repository) => {
    const listing = survey(folder, repository, start.skip);
    const keeping = repository && keepHistory(store, repository);
    // Neither may still be at work when a fault in the other ends this turn.
    await Promise.allSettled([listing, keeping]);
    return { uncommitted: await listing, history: await keeping };
  };
  const { uncommitted, history } = await repositoryOf(folder.dir)
    .then(look)
    .catch((error: unknown) => {
      // In a repository that git cannot read, no file is safe in a commit.
      if (error instanceof GitError) return look();
      throw error;
    });
  const work = await keepFiles(store, folder, uncommitted, history?.objectFormat ?? 'sha1');
  const parents = new Set(work.flatMap(({ path }) => parentsOf(path)));
  const folders = [...parents].flatMap((path): [string, number][] => {
    const mode = folder.folderMode(path);
    return mode === undefined ? [] : [[path, mode]];
  });
  return { ...start, work, folders, history };
}

async function keepFiles(store: Store, folder: Folder, paths: Uncommitted[], format: string) {
  const work: WorkPath[] = [];
  const files: { item: WorkPath; stats: Stats }[] = [];
  for await (const item of inSlices<WorkPath>(paths)) {
    const stats = folder.file(item.path);
    if (stats && isPlaceholderFile(stats)) continue;
    if (stats) files.push({ item, stats });
    if (stats || item.committed || item.staged) work.push(item);
  }

  const [latest, contents] = await Promise.all([store.get('latest', 'latest'), store.contents()]);
  const usable = latest && objectFormatOf(latest) === format ? latest.work : [];
  const known = new Map(usable.map(({ path, file }) => [path, file]));
  async function keep(path: string, stats: Stats): Promise<string | undefined> {
    const last = known.get(path);
    const isKept = last?.object !== undefined && contents.has(last.object);
    if (isKept && isUntouched(last, stats, latest?.takenAt ?? 0)) return last.object;
    const bytes = await folder.read(path, stats);
    if (!bytes) return undefined;
    const object = objectName(bytes, format);
    if (!contents.has(object)) await store.keep(object, bytes);
    contents.add(object);
    return object;
  }

  let total = 0;
  for await (const { item, stats } of inSlices(files.sort((a, b) => a.stats.size - b.stats.size))) {
    const { mode, size } = stats;
    const largest = item.ignoredAs ? LARGEST_IGNORED_FILE : LARGEST_FILE;
    const fits = size <= largest && (total += size) <= MOST_BYTES;
    const object = fits ? await keep(item.path, stats) : undefined;
    item.file = { mode, size, stamp: stampOf(stats), object };
  }
  return work;
}

async function keepHistory(store: Store, repository: Repository): Promise<History> {
  const { root, prefix, gitDir, commonDir, objectFormat } = repository;
  // The tips come first, so that the objects hold all that they lead to.
  const tips = await readTips(repository);
  let objects: string[];
  do objects = objectFiles(commonDir);
  while (!(await copyObjects(commonDir, store.historyDir, objects, 0o400)));

  const controls: History['controls'] = {};
  for (const dir of new Set([commonDir, gitDir])) {
    const folder = new Folder(dir);
    for (const name of CONTROLS.filter((name) => folder.stat(name)?.isFile())) {
      controls[join(dir, name)] = String((await folder.read(name)) ?? '');
    }
  }
  return { ...tips, root, prefix, gitDir, commonDir, objectFormat, objects, controls };
}

const CONTROLS = [
  'HEAD',
  'config',
  'shallow',
  'commondir',
  'gitdir',
  'info/exclude',
  'objects/info/alternates',
];
