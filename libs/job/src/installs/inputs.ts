import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import type { Repository } from '../git/repository';
import { workCopyAt } from '../git/work-copy';
import type { Installer } from './installers';

/** All that an installer gets to see of a commit. Paths lead from the repository's top. */
export interface Inputs {
  files: Entry[];
  stubs: string[];
  isLocked: boolean;
}

interface Entry {
  path: string;
  mode: string;
  object: string;
}

/** What decides which toolchain runs, and which bytes a checkout gives a file. */
const ALWAYS = /(^|\/)(\.tool-versions|\.?mise\.toml|\.gitattributes)$/;
const LOCAL_PACKAGE = /\bfile:(?:\/\/)?([^"'\n#(),]+?)(?=:?(?:["'\n\r#(),]|::))/g;

const isPlainFile = ({ mode }: Entry) => mode.startsWith('100');
const holds = (dir: string, path: string) => dir === '.' || `${path}/`.startsWith(`${dir}/`);

/**
 * The inputs of an install in `dir`. There are none where it has nothing to fetch, or may read
 * what no commit shows: a file behind a link, in a submodule or outside the repository.
 */
export async function inputsOf(
  { git }: Repository,
  commit: string,
  installer: Installer,
  dir: string,
): Promise<Inputs | undefined> {
  const entries = (await git.list(['ls-tree', '-r', '-z', '--full-tree', commit])).map(asEntry);
  const manifests = entries.filter(
    ({ path }) =>
      (installer.manifests.test(path) || ALWAYS.test(path)) && !/(^|\/)node_modules\//.test(path),
  );
  const above = manifests.filter(({ path }) => holds(posix.dirname(path), dir));
  if (above.length === 0 || !manifests.every(isPlainFile)) return undefined;

  // Manifests further down may be examples. The lockfile names all that is really installed.
  const read = installer.stubs ? manifests : above;
  const input = read.map(({ object }) => `${object}\n`).join('');
  const { text } = await git.run(['cat-file', '--batch='], { input });
  if (installer.isWorthIt?.(text) === false) return undefined;

  const named = new Set([...text.matchAll(LOCAL_PACKAGE)].map(([, path = '']) => path));
  const starts = new Set(above.map(({ path }) => posix.dirname(path)));
  const local = [...named].flatMap((path) => [...starts].map((start) => from(start, path)));
  if ([...named].some((path) => /^[/~]/.test(path))) return undefined;
  const packed = entries.filter(({ path }) => local.some((one) => holds(one, path)));
  const mayBeMember = ({ path }: Entry) => {
    const way = posix.relative(dir, path);
    return [`"${way}"`, `"${way}/`, `${posix.dirname(way)}/*`].some((word) => text.includes(word));
  };
  const elsewhere = entries.filter((entry) => !isPlainFile(entry));
  if (!packed.every(isPlainFile) || elsewhere.some(mayBeMember)) return undefined;

  const paths = entries.map(({ path }) => path);
  return {
    files: [...new Set([...manifests, ...packed])],
    stubs: installer.stubs?.among(paths, text) ?? [],
    isLocked: above.some(({ path }) => installer.locks.includes(posix.basename(path))),
  };
}

const from = (dir: string, path: string) => posix.join(dir, path).replace(/\/$/, '');

function asEntry(line: string): Entry {
  const tab = line.indexOf('\t');
  const [mode = '', , object = ''] = line.slice(0, tab).split(' ');
  return { path: line.slice(tab + 1), mode, object };
}

/** Makes `root` a folder with the inputs and nothing else. */
export async function writeInputs(
  repository: Repository,
  root: string,
  { files, stubs }: Inputs,
  stubText = '',
): Promise<void> {
  await mkdir(root, { recursive: true });
  const { git, index } = workCopyAt(repository, root);
  const entries = files.map(({ mode, object, path }) => `${mode} ${object}\t${path}`);
  await git.feed(['update-index', '-z', '--index-info'], entries);
  await git.run(['checkout-index', '--all']);
  await rm(index);
  for (const path of stubs.map((stub) => join(root, stub))) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, stubText);
  }
}
