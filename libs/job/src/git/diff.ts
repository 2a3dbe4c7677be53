import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileChange } from '@citadel/spec-store';
import { areIds, type Git } from './git';
import { isInRepository } from './inspect';
import { commitAt, fromProject, openRepository, type Repository } from './repository';
import { stageAll, withIndex } from './staging';

/** A unified diff, with the list of its files. */
export interface Diff {
  text: string;
  /** `text` is only the start. `files` is always whole. */
  cut: boolean;
  files: FileChange[];
}

/** One side of a changed path. `mode` is all zeros where the path does not exist. */
export interface Entry {
  mode: string;
  object: string;
}

export interface ChangedEntry {
  path: string;
  from: Entry;
  to: Entry;
}

const MAX_DIFF_BYTES = 10_000_000;
const LINK_MODE = '120000';

export const isAbsent = ({ mode }: Entry) => Number(mode) === 0;
export const isSubmodule = ({ mode }: Entry) => mode === '160000';
/** A file or a symbolic link. */
export const hasContent = (entry: Entry) => !isAbsent(entry) && !isSubmodule(entry);

/** The form that `setEntries` takes. */
export const formatEntry = (path: string, { mode, object }: Entry) => `${mode} ${object}\t${path}`;

export async function changedEntries(git: Git, from: string, to: string): Promise<ChangedEntry[]> {
  const { text } = await git.run(['diff-tree', '-r', '-z', '--raw', from, to], {
    lasting: areIds(from, to),
  });
  return [...text.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, fromMode = '', toMode = '', fromObject = '', toObject = '', path = '']) => ({
      path,
      from: { mode: fromMode, object: fromObject },
      to: { mode: toMode, object: toObject },
    }),
  );
}

/** Compares two trees or commits. Paths in `files` lead from the project's folder. */
export async function diffTrees(
  { git, prefix }: Pick<Repository, 'git' | 'prefix'>,
  from: string,
  to: string,
  scope = '.',
): Promise<Diff> {
  const diff = (...format: string[]) => ['diff-tree', '-r', ...format, from, to, '--', scope];
  const [patch, listing] = await Promise.all([
    git.run(diff('--patch', '--find-renames'), { maxBytes: MAX_DIFF_BYTES }),
    git.list(diff('-z', '--raw', '--numstat')),
  ]);
  // First come two fields for each file, its modes and its path, and then one with its counts.
  const counts = listing.slice((2 * listing.length) / 3);
  const files = counts.map((line, at): FileChange => {
    const [added, removed] = line.split('\t');
    const [, mode, , , status] = (listing[2 * at] ?? '').split(' ');
    return {
      path: fromProject({ prefix }, listing[2 * at + 1] ?? ''),
      status: status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified',
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      binary: added === '-',
      ...(mode === LINK_MODE && { link: true }),
    };
  });
  if (['added', 'deleted'].every((wanted) => files.some(({ status }) => status === wanted))) {
    const { text } = await git.run(diff('-z', '--numstat', '--find-renames', '--diff-filter=R'));
    const renames = renamesIn(text, prefix);
    for (const file of files) if (renames.has(file.path)) file.renamed = renames.get(file.path);
  }
  return { text: patch.text, cut: patch.cut, files };
}

/** By their new path. */
function renamesIn(numstat: string, prefix: string): Map<string, FileChange['renamed']> {
  return new Map(
    [...numstat.matchAll(/(\S+)\t(\S+)\t\0([^\0]+)\0([^\0]+)\0/g)].map(
      ([, added, removed, from = '', to = '']) => [
        fromProject({ prefix }, to),
        {
          from: fromProject({ prefix }, from),
          added: Number(added) || 0,
          removed: Number(removed) || 0,
        },
      ],
    ),
  );
}

/**
 * The project folder's uncommitted changes, new files included, or `undefined` outside git. Writes
 * nothing to the repository. The text is not redacted.
 */
export async function uncommittedDiff(projectDir: string): Promise<Diff | undefined> {
  if (!(await isInRepository(projectDir))) return undefined;
  const repository = await openRepository(projectDir);
  const { prefix, gitDir, commonDir } = repository;
  return withIndex(repository.git, join(gitDir, 'index'), async (indexed, scratch) => {
    const objects = join(scratch, 'objects');
    await mkdir(objects);
    const git = indexed.with({
      env: {
        GIT_OBJECT_DIRECTORY: objects,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, 'objects')),
      },
    });
    await stageAll(git, (path) => path.startsWith(prefix));
    const head = (await commitAt(repository, 'HEAD')) ?? (await git.line(['mktree']));
    return diffTrees({ git, prefix }, head, await git.line(['write-tree']), prefix || '.');
  });
}
