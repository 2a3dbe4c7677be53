import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { isInside } from '@citadel/paths';
import { mountsOf, type Boundary } from '../boundary';
import { realPath } from '../paths';
import { TEMPORARY_DIRS } from './layers';

/** In the order in which they are mounted, so that at one path the strictest is on top. */
const KINDS = ['private', 'writable', 'read-only', 'hidden'] as const;

export interface Mount {
  kind: (typeof KINDS)[number];
  path: string;
  /** What is shown at `path`, if not the host's own. */
  source?: string;
  /** It only shows the host's file, and protects nothing. */
  mayBeGone?: boolean;
}

/** Bubblewrap's options for all that a command sees. `own` are the mounts of its sandbox. */
export function mountOptions(boundary: Boundary, own: Mount[]): string[] {
  const { allowWrite, denyWrite, denyRead } = mountsOf(boundary);
  const { cwd, write, scratch } = boundary;
  const privateDirs = own.filter(({ kind }) => kind === 'private').map(({ path }) => path);
  // A write beside the project is meant to last, so it is better refused than kept private.
  const surroundings = [dirname(cwd), ...[cwd, ...denyWrite].flatMap(temporaryFolderOf)].filter(
    (dir) => !privateDirs.includes(dir) && !allowWrite.some((root) => isInside(root, dir)),
  );
  const readOnly = [...surroundings, scratch.dir, ...write.deniedParents, ...denyWrite];
  const wanted: Mount[] = [
    ...allowWrite.map((path) => ({ kind: 'writable' as const, path })),
    ...readOnly.map((path) => ({ kind: 'read-only' as const, path: fileInTheWay(path) ?? path })),
    ...denyRead.map((path) => ({ kind: 'hidden' as const, path })),
  ];
  const present = wanted
    .filter(({ path }) => existsSync(path))
    .map((mount) => (mount.kind === 'writable' ? mount : { ...mount, path: realPath(mount.path) }));
  const { pins, mounts } = arrange([...present, ...own]);
  // A folder with a mount on it cannot be renamed, even when a later mount covers that one.
  const covered = ['/', ...pins].flatMap((path) => ['--ro-bind', path, path]);
  return [...covered, ...mounts.flatMap(optionsFor)];
}

/** Puts parents first, drops what would open a closed folder, and names what must not be renamed. */
function arrange(wanted: Mount[]) {
  const rank = ({ path, kind }: Mount) => path.length * KINDS.length + KINDS.indexOf(kind);
  const mounts: Mount[] = [];
  const pins = new Set<string>();
  for (const mount of wanted.toSorted((a, b) => rank(a) - rank(b))) {
    const around = mounts.findLast(({ path }) => isInside(path, mount.path));
    if (!isNeeded(mount, around?.kind ?? 'read-only')) continue;
    if (around?.kind === 'writable' && !around.source) {
      for (const dir of foldersBetween(around.path, mount.path)) pins.add(dir);
    }
    mounts.push(mount);
  }
  return { pins, mounts };
}

function isNeeded({ kind }: Mount, around: Mount['kind']): boolean {
  if (kind === 'private') return around === 'private' || around === 'read-only';
  if (kind === 'read-only') return around === 'private' || around === 'writable';
  return kind === 'writable' || around !== 'hidden';
}

function optionsFor({ kind, path, source = path, mayBeGone }: Mount): string[] {
  if (kind === 'read-only') return [mayBeGone ? '--ro-bind-try' : '--ro-bind', source, path];
  if (kind !== 'hidden') return [mayBeGone ? '--bind-try' : '--bind', source, path];
  return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

function foldersBetween(top: string, path: string): string[] {
  const parent = dirname(path);
  return parent.length > top.length ? [...foldersBetween(top, parent), parent] : [];
}

/** A file where a protected path needs a folder. A command could put a folder in its place. */
const fileInTheWay = (path: string): string | undefined =>
  existsSync(path)
    ? undefined
    : foldersBetween('/', path).find((parent) => existsSync(parent) && !isFolder(parent));

/** The entry of a temporary folder that holds `path`, if there is one. */
const temporaryFolderOf = (path: string): string[] =>
  TEMPORARY_DIRS.filter((dir) => isInside(dir, path)).map((dir) =>
    join(dir, relative(dir, path).split(sep)[0] ?? ''),
  );
