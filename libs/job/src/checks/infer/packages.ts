import { cargo, cmake, go, jvm, make, others } from './compiled';
import { between, Folder, folderOf, holds } from './folder';
import { AMONG_TESTS, ASIDE, NOT_CODE } from './layout';
import { node } from './node';
import { python } from './python';
import type { Findings, Toolchain } from './toolchain';

/** A folder that one toolchain builds and tests. Its `dir` is from the top of the repository. */
export interface Package extends Findings {
  dir: string;
  toolchain: Toolchain;
}

const TOOLCHAINS = [node, cargo, go, python, jvm, cmake, make, others];

/** The packages of a project, outermost first. `paths` are its files, from the top of the tree. */
export function findPackages(project: Folder, paths: string[]): Package[] {
  const byFolder = new Map<string, string[]>();
  for (const path of paths) {
    const dir = folderOf(path);
    const names = byFolder.get(dir) ?? [];
    byFolder.set(dir, names);
    names.push(dir === '' ? path : path.slice(dir.length + 1));
  }
  const isAside = (dir: string) => {
    const path = `${dir.slice(project.dir.length)}/`;
    return ASIDE.test(path) || AMONG_TESTS.test(path);
  };
  const found = TOOLCHAINS.flatMap((toolchain) => {
    const marked = [...byFolder]
      .filter(([, names]) => names.some((name) => toolchain.manifest.test(name)))
      .map(([dir]) => dir);
    // Among other packages, `packages/templates` or `apps/docs` is one too, whatever its name.
    const groups = new Set(marked.filter((dir) => !isAside(dir)).map(folderOf));
    groups.delete(project.dir);
    const dirs = marked.filter((dir) => !isAside(dir) || groups.has(folderOf(dir)));
    return packagesOf(toolchain, new Set(dirs), project, byFolder).map((each) =>
      isAside(each.dir) ? { ...each, onlyWhenChanged: true } : each,
    );
  });
  // Beside or inside a package that has checks, a Makefile mostly wraps the same tests.
  const isWrapper = (each: Package) =>
    each.toolchain === make &&
    found.some((other) => other !== each && isCheckedAsARule(other) && holds(other.dir, each.dir));
  return found
    .filter((each) => !isWrapper(each))
    .sort((a, b) => (a.dir < b.dir ? -1 : +(a.dir > b.dir)));
}

export const isCheckedAsARule = ({ checks, onlyWhenChanged }: Package): boolean =>
  checks.length > 0 && !onlyWhenChanged;

function packagesOf(
  toolchain: Toolchain,
  dirs: Set<string>,
  project: Folder,
  byFolder: Map<string, string[]>,
): Package[] {
  const nearest = (dir: string): string | undefined =>
    dirs.has(dir) ? dir : dir === '' ? undefined : nearest(folderOf(dir));
  const filesFrom = (top: string, [dir, names]: [string, string[]]) => {
    const way = dir === top ? '' : `${top === '' ? dir : dir.slice(top.length + 1)}/`;
    return names.map((name) => way + name);
  };
  const dropInner = (candidates: Iterable<string>) => {
    for (const dir of candidates) {
      if (dir !== '' && nearest(folderOf(dir)) !== undefined) dirs.delete(dir);
    }
  };
  if (toolchain.isOneBuild) dropInner([...dirs]);
  if (toolchain.withoutManifest) {
    const stray = [...byFolder].filter(([dir]) => nearest(dir) === undefined);
    const files = stray.flatMap((entry) => filesFrom(project.dir, entry));
    const guessed = toolchain
      .withoutManifest(files, project)
      .map((dir) => (holds(project.dir, dir) ? dir : project.dir));
    for (const dir of guessed) dirs.add(dir);
    dropInner(guessed);
  }
  if (dirs.size === 0) return [];

  const files = new Map([...dirs].map((dir) => [dir, [] as string[][]]));
  for (const entry of byFolder) {
    const dir = nearest(entry[0]);
    if (dir !== undefined) files.get(dir)?.push(filesFrom(dir, entry));
  }
  return [...files].flatMap(([dir, lists]) => {
    const findings = toolchain.examine(new Folder(project.tree, dir), lists.flat());
    if (!findings) return [];
    const asMember = findings.isMember &&
      dir !== project.dir && { checks: [], testedFromAbove: true };
    return { ...findings, ...asMember, dir, toolchain };
  });
}

/**
 * The folder to name for a changed file that no check tests: its package's, or else its own. Both
 * `path` and the answer are from the top of the repository.
 */
export function uncheckedFolder(
  packages: Package[],
  projectDir: string,
  path: string,
): string | undefined {
  const inProject = between(projectDir, path);
  if (NOT_CODE.test(inProject)) return undefined;
  const around = packages
    .filter(({ dir }) => holds(dir, path))
    .sort((a, b) => b.dir.length - a.dir.length);
  // A fixture in any language is the input of the tests around it.
  const isInput = ASIDE.test(inProject) || AMONG_TESTS.test(inProject);
  const language = isInput ? undefined : TOOLCHAINS.find(({ sources }) => sources?.test(path));
  const able = around.filter(({ toolchain }) =>
    language ? toolchain === language || toolchain === make : true,
  );
  const owner = able.find(({ checks, testedFromAbove }) => checks.length > 0 || !testedFromAbove);
  if (!owner) return able[0]?.dir ?? folderOf(path);
  const isChecked = able.some(({ dir, checks }) => dir === owner.dir && checks.length > 0);
  return isChecked ? undefined : (able[0] ?? owner).dir;
}
