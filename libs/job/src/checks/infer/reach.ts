import { posix } from 'node:path';
import type { Git } from '../../git/git';
import { between, holds } from './folder';
import { NOT_CODE } from './layout';
import type { Package } from './packages';

/** A project's packages in one commit. */
export interface Survey {
  commit: string;
  projectDir: string;
  packages: Package[];
  /** The symbolic links among its files. */
  links: string[];
}

/** Lockfiles name every package, and use none. */
const LOCKFILE = /(\.lockb?|-lock\.(json|yaml)|\.sum)$/;

/**
 * The folders of the packages that a change to `paths` can reach, or `undefined` for all of them.
 * To use a package, another has to name it or its folder somewhere, or a shared file that does.
 */
export async function reach(
  git: Git,
  { commit, projectDir, packages, links }: Survey,
  paths: string[],
): Promise<Set<string> | undefined> {
  const inner = packages.filter(({ dir }) => dir !== projectDir);
  const holdersOf = (path: string) => inner.filter(({ dir }) => holds(dir, path));
  const isCode = (path: string) => !NOT_CODE.test(between(projectDir, path));
  const isShared = (path: string) => holdersOf(path).length === 0 && isCode(path);
  if (paths.some(isShared)) return undefined;

  const topNames = packages.flatMap(({ dir, name }) => (dir === projectDir && name ? name : []));
  const reached = new Set([projectDir]);
  const searched = new Set<string>();
  // A link uses another package without a word that a search would find.
  let files = [...paths, ...links.filter((link) => holdersOf(link).length > 0)];
  for (;;) {
    const holders = [...new Set(files.flatMap(holdersOf))];
    for (const { dir } of holders) reached.add(dir);
    // Every package has a manifest, so its name says nothing about who uses the project's.
    const outside = files.filter(
      (file) => holdersOf(file).length === 0 && !isManifest(packages, file),
    );
    const names = [
      ...holders.flatMap(({ dir, name }) => [posix.basename(dir), name ?? '']),
      ...outside.map((file) => posix.parse(file).name),
      ...(outside.some(isCode) ? topNames : []),
    ].filter((name) => name !== '' && !searched.has(name));
    if (names.length === 0) return reached;
    for (const name of names) searched.add(name);
    files = (await filesNaming(git, commit, projectDir, names)).filter(
      (file) => isCode(file) && !LOCKFILE.test(file),
    );
  }
}

const isManifest = (packages: Package[], file: string) =>
  packages.some(({ toolchain }) => toolchain.manifest.test(posix.basename(file)));

async function filesNaming(git: Git, commit: string, dir: string, names: string[]) {
  // Rust and Python import `a-b` as `a_b`.
  const spellings = new Set(names.flatMap((name) => [name, name.replaceAll('-', '_')]));
  const args = ['grep', '-z', '-l', '-I', '-w', '-F', '--no-color', '-f', '-', commit];
  const found = await git.list([...args, '--', dir || '.'], {
    input: [...spellings].join('\n'),
    allow: [1],
  });
  return found.map((entry) => entry.slice(commit.length + 1));
}
