import { join, posix } from 'node:path';
import { changedEntries } from '../../git/diff';
import { Git } from '../../git/git';
import { isInRepository } from '../../git/inspect';
import type { Repository } from '../../git/repository';
import { isCargoWorkspace } from './compiled';
import { between, Folder, holds, type Tree } from './folder';
import { isNodeWorkspace } from './node';
import { findPackages, isCheckedAsARule, type Package, uncheckedFolder } from './packages';
import { reach, type Survey } from './reach';
import { inFolder } from '../../in-folder';
import { CommitTree, filesIn, folderAt } from './trees';

/** Shell commands, each to be run in the project's folder. */
export interface Commands {
  checks: string[];
  setup: string[];
}

/** The commands that judge a change. */
export interface Inference {
  onBase: Commands;
  /** Holds every check of the base, so that a change cannot remove what judges it. */
  onResult: Commands;
  /** For a check of the base that the result calls by another command, that command. */
  renamed: Map<string, string>;
  /** The folders with changes that no check tests, from the project's. That one is `.`. */
  unchecked: string[];
}

/** Up to this many packages, all are checked whatever has changed. */
const FEW = 5;

/** The checks and setup that the files in a project's folder call for. */
export async function inferChecks(dir: string): Promise<Commands> {
  const project = folderAt(dir);
  const files = (await isInRepository(dir))
    ? await new Git(dir).list(['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
    : await filesIn(dir);
  const packages = findPackages(
    project,
    files.map((file) => project.pathOf(file)),
  );
  return commandsOf(
    project.dir,
    packages.filter((each) => isDue(each, packages, [])),
  );
}

export interface Change {
  base: string;
  /** The base itself, while no work is done. */
  result: string;
  /** The paths that the owner has agreed may change, from the project's folder. */
  listed: readonly string[];
  /** Keeps the packages that the change cannot reach. */
  checksAll?: boolean;
}

/** Infers from the files of two commits. */
export async function inferForChange(
  { git, prefix }: Repository,
  { base, result, listed, checksAll }: Change,
): Promise<Inference> {
  const projectDir = prefix.replace(/\/$/, '');
  const before = await surveyOfBase(git, base, projectDir);
  const after = result === base ? before : await survey(git, result, projectDir);
  const entries = result === base ? [] : await changedEntries(git, base, result);
  const changed = entries.map(({ path }) => path).filter((path) => holds(projectDir, path));
  // Of a pattern, the folder in which it starts.
  const expected = listed.map((entry) =>
    between('', posix.join(projectDir, entry.trim().replace(/[^/]*\*.*/, ''))),
  );
  const touched = [...new Set([...expected, ...changed])];

  const isLarge = !checksAll && before.packages.filter(isCheckedAsARule).length > FEW;
  // The result may no longer name a package that it has broken, nor hold one that others name.
  const known = { ...after, packages: [...before.packages, ...after.packages] };
  const reached = isLarge && touched.length > 0 ? await reach(git, known, touched) : undefined;
  const dueAmong = (packages: Package[]) =>
    packages.filter((each) => isDue(each, packages, touched) && (reached?.has(each.dir) ?? true));
  const onBase = dueAmong(before.packages);
  const onResult = dueAmong(after.packages);

  const isRemovedAsAgreed = ({ dir }: Package) =>
    dir !== projectDir &&
    expected.some((path) => holds(path, dir) || holds(dir, path)) &&
    !after.paths.some((path) => holds(dir, path));
  const kept = onBase.filter((each) => !isRemovedAsAgreed(each));
  const successors = await after.tree.consult(() => successorsOf(kept, after, after.tree));
  const own = commandsOf(projectDir, onResult);
  // Without a package nothing is inferred at all, and that is said in other words.
  const unchecked =
    known.packages.length === 0
      ? []
      : changed.flatMap(
          (path) => uncheckedFolder([...kept, ...after.packages], projectDir, path) ?? [],
        );
  return {
    onBase: commandsOf(projectDir, onBase),
    onResult: {
      checks: [...new Set([...own.checks, ...successors.map(([, later]) => later)])],
      setup: own.setup,
    },
    renamed: new Map(successors.filter(([command, later]) => command !== later)),
    unchecked: [...new Set(unchecked)].map((dir) => between(projectDir, dir) || '.'),
  };
}

/** For each check of `packages`, its command and the one that runs it in a later commit. */
function successorsOf(packages: Package[], later: Survey, tree: Tree): [string, string][] {
  const stillCalled = new Set(
    later.packages.flatMap((each) => (each.calledFromAbove ? each.dir : [])),
  );
  return packages.flatMap(({ dir, checks, calledFromAbove }) => {
    const way = between(later.projectDir, dir);
    const dropped = calledFromAbove && !stillCalled.has(dir) ? [calledFromAbove] : [];
    return [...checks, ...dropped].map(({ command, commandIn }): [string, string] => [
      inFolder(way, command),
      inFolder(way, commandIn?.(new Folder(tree, dir)) ?? command),
    ]);
  });
}

/** A job asks about its base at each step, and a large one takes a while to read. */
const lastBases = new WeakMap<Git, Awaited<ReturnType<typeof survey>>>();

async function surveyOfBase(git: Git, commit: string, projectDir: string) {
  const last = lastBases.get(git);
  const found = last?.commit === commit ? last : await survey(git, commit, projectDir);
  lastBases.set(git, found);
  return found;
}

async function survey(git: Git, commit: string, projectDir: string) {
  const tree = await CommitTree.open(git, commit);
  const paths = tree.paths.filter((path) => holds(projectDir, path));
  const packages = await tree.consult(() => findPackages(new Folder(tree, projectDir), paths));
  const found: Survey = { commit, projectDir, packages, links: tree.links };
  return { ...found, tree, paths };
}

/** A package that is checked only when it changes is always checked if the project has no other. */
function isDue(each: Package, all: Package[], touched: string[]): boolean {
  if (!each.onlyWhenChanged || !all.some(isCheckedAsARule)) return true;
  const sharesFolder = all.some((other) => other.dir === each.dir && isCheckedAsARule(other));
  return touched.some(
    (path) => holds(each.dir, path) && (!sharesFolder || each.toolchain.sources?.test(path)),
  );
}

function commandsOf(projectDir: string, packages: Package[]): Commands {
  const from = (dir: string, command: string) => inFolder(between(projectDir, dir), command);
  const checks = packages.flatMap(({ dir, checks }) =>
    checks.map(({ command }) => from(dir, command)),
  );
  const setup = packages
    .filter(({ dir, checks }) => checks.length > 0 || dir === projectDir)
    .flatMap(({ setup = [] }) => setup.map(({ dir, command }) => from(dir, command)));
  return { checks: [...new Set(checks)], setup: [...new Set(setup)] };
}

/** The workspace above a package, where its toolchain installs and builds. */
export function workspaceAround(dir: string): string | undefined {
  const folder = folderAt(dir);
  const holdsIt = (parent: Folder) =>
    (folder.has('package.json') && isNodeWorkspace(parent)) ||
    (folder.has('Cargo.toml') && isCargoWorkspace(parent));
  const top = folder.parents().findLast(holdsIt);
  return top && join(dir, between(folder.dir, top.dir));
}
