import { join } from 'node:path';
import { isInside } from '@citadel/paths';
import { isByproduct, isToolMade } from '../git/generated';
import { isInRepository } from '../git/inspect';
import { openRepository, type Repository } from '../git/repository';
import { Folder, inSlices, MB } from './folder';

/** What git holds for a path. */
export interface Entry {
  mode: string;
  object: string;
}

/** A path that no commit holds as it is. It leads from the project's folder. */
export interface Uncommitted {
  path: string;
  committed?: Entry;
  /** Only where the index differs from the commit. `null` is a staged deletion. */
  staged?: Entry | null;
  /** What git ignores it as: itself, or a folder, which ends in a slash. */
  ignoredAs?: string;
}

/** An ignored folder past either of these is left out whole. */
const SMALL_FOLDER = { files: 500, bytes: 50 * MB };

export async function repositoryOf(projectDir: string): Promise<Repository | undefined> {
  return (await isInRepository(projectDir)) ? openRepository(projectDir) : undefined;
}

/** All that is uncommitted in the project, but for what lies in `skip`. Outside git, everything. */
export async function survey(
  folder: Folder,
  repository: Repository | undefined,
  skip: string[],
): Promise<Uncommitted[]> {
  const inner = skip.filter((dir) => dir !== folder.dir && isInside(folder.dir, dir));
  const skipped = inner.map((dir) => join(dir.slice(folder.dir.length + 1), '/'));
  const isWanted = (path: string) =>
    !isToolMade(path) && !skipped.some((dir) => `${path}/`.startsWith(dir));

  const found = new Map<string, Uncommitted>();
  for (const listed of repository ? await askGit(repository) : [{ path: '' }]) {
    const { path, ignoredAs, committed, staged } = listed;
    if (!committed && !staged && !isWanted(path)) continue;
    if (ignoredAs && isByproduct(path)) continue;
    const isFolder = path === '' || path.endsWith('/');
    const walk = isFolder ? folder.walk(path.slice(0, -1), isWanted) : [path];
    for await (const file of inSlices(isFolder && ignoredAs ? ifSmall(folder, walk) : walk)) {
      if (isFolder && (!isWanted(file) || (ignoredAs && isByproduct(file)))) continue;
      // After `git rm --cached`, git lists a path twice.
      found.set(file, { ...found.get(file), ...listed, path: file });
    }
  }
  return [...found.values()];
}

function ifSmall(folder: Folder, walk: Iterable<string>): string[] {
  const paths: string[] = [];
  let bytes = 0;
  for (const path of walk) {
    bytes += folder.file(path)?.size ?? 0;
    if (paths.push(path) > SMALL_FOLDER.files || bytes > SMALL_FOLDER.bytes) return [];
  }
  return paths;
}

/** An ignored folder or a nested repository comes as one path, which ends in a slash. */
async function askGit(repository: Repository): Promise<Uncommitted[]> {
  const { git, prefix } = repository;
  const status = ['status', '-z', '--porcelain=v2', '--no-renames', '--ignore-submodules=all'];
  const [records, hidden] = await Promise.all([
    git.list([...status, '--untracked-files=all', '--ignored=matching', '--', prefix || '.']),
    hiddenFromStatus(repository),
  ]);
  return [...hidden, ...records.flatMap((record) => parseStatus(record, prefix))];
}

function parseStatus(record: string, prefix: string): Uncommitted[] {
  const [kind, ...fields] = record.split(' ');
  const pathFrom = (at: number) => fields.slice(at).join(' ').slice(prefix.length);
  const entry = (mode = '0', object = '') => (Number(mode) ? { mode, object } : undefined);
  switch (kind) {
    case '?':
      return [{ path: pathFrom(0) }];
    case '!':
      return [{ path: pathFrom(0), ignoredAs: pathFrom(0) }];
    case 'u':
      return [{ path: pathFrom(9), committed: entry(fields[3], fields[7]) }];
    case '1': {
      const [change = '', , headMode, indexMode, , headObject, indexObject] = fields;
      const staged = change.startsWith('.') ? undefined : (entry(indexMode, indexObject) ?? null);
      return [{ path: pathFrom(7), committed: entry(headMode, headObject), staged }];
    }
    default:
      return [];
  }
}

/** Files marked `--assume-unchanged` or `--skip-worktree`, which often hold local settings. */
async function hiddenFromStatus(repository: Repository): Promise<Uncommitted[]> {
  const { git, root, prefix } = repository;
  const { text } = await git.run(['ls-files', '-z', '-v', '--', prefix || '.']);
  const onDisk = new Folder(root);
  const paths = [...text.matchAll(/(?:^|\0)[a-zS] ([^\0]+)/g)]
    .flatMap(([, path = '']) => (onDisk.file(path) ? path : []))
    .map((path) => path.slice(prefix.length));
  const index = paths.length > 0 ? await readIndex(repository) : undefined;
  return paths.map((path) => ({ path, committed: index?.get(path) }));
}

/** The index, by path from the project's folder. */
export async function readIndex({ git, prefix }: Repository): Promise<Map<string, Entry>> {
  const records = await git.list(['ls-files', '-z', '--stage', '--', prefix || '.']);
  return new Map(
    records.map((record) => {
      const [mode = '', object = ''] = record.split(' ');
      return [record.slice(record.indexOf('\t') + 1 + prefix.length), { mode, object }];
    }),
  );
}

export const isSameEntry = (one?: Entry | null, other?: Entry | null): boolean =>
  one?.object === other?.object && one?.mode === other?.mode;
