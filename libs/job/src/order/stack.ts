import { some } from '@citadel/plain-text';
import { type Base, readEvidence, type StackedResult, wasMerged } from '@citadel/spec-store';
import { JobError } from '../error';
import { combine, commitTree } from '../git/commits';
import { changedEntries } from '../git/diff';
import { baseTip, openRepository, type Repository, treeOf } from '../git/repository';
import type { JobOrder } from './order';

/** A result that does not fit onto the branch and the results before it. */
export interface Clash {
  outcome: 'clash';
  specId: string;
  files: string[];
  /** The results that it has to be moved onto. With none, it conflicts with the branch alone. */
  with: string[];
}

export type Stacking = { outcome: 'stacked'; base: Base } | Clash;

/** With `remote`, the branch is that remote's, as it was last fetched. */
type Place = Pick<JobOrder, 'projectDir' | 'stateDir'> & Pick<Base, 'remote'>;

/** A result, with the base that it was built on. */
type Layer = StackedResult & { base: Base };

/**
 * A base for a job: the tip of `branch` with the results of the specs `ids`, which come lowest
 * first. Those that are merged are left out. No branch moves.
 */
export async function stackResults(
  { projectDir, stateDir, remote }: Place,
  branch: string,
  ids: readonly string[],
): Promise<Stacking> {
  const repository = await openRepository(projectDir);
  // Before the tip is read, so that a result which is merged meanwhile is in one or the other.
  const layers = (await Promise.all(ids.map((id) => layerOf(stateDir, id)))).flat();
  const onto = await baseTip(repository, { branch, remote });
  if (!onto) throw new JobError('branch-gone', `The branch ${branch} no longer exists.`);

  let top = onto;
  for (const [at, layer] of layers.entries()) {
    const { specId, from, commit } = layer;
    if (from === top) {
      top = commit;
      continue;
    }
    const { tree, conflicts } = await combine(repository, { from, to: commit, onto: top });
    if (conflicts.length > 0) {
      return clashOf(repository, layer, conflicts, { onto, earlier: layers.slice(0, at) });
    }
    if (tree !== (await treeOf(repository, top))) {
      top = await commitTree(repository, tree, [top], `The result of spec ${specId}`);
    }
  }
  const results = layers.map(({ specId, from, commit }) => ({ specId, from, commit }));
  const stack = results.length > 0 ? { onto, results } : undefined;
  return { outcome: 'stacked', base: { branch, remote, commit: top, stack } };
}

/** As `stackResults`, but a clash is an error that says how to mend it. */
export async function stackOrThrow(place: Place, branch: string, ids: readonly string[]) {
  const stacking = await stackResults(place, branch, ids);
  if (stacking.outcome === 'stacked') return stacking.base;
  const { specId, files, with: others } = stacking;
  const message = `The result of ${specId} conflicts with ${some(others, 5) || branch} in ${some(files, 5)}. Move it over first.`;
  throw new JobError('cannot-stack', message);
}

/** The specs whose unmerged results a base was made with, lowest first. */
export const specsIn = (base: Base | undefined): string[] =>
  base?.stack?.results.map(({ specId }) => specId) ?? [];

/** Stacking the same results again gives other commits, so bases are compared by their parts. */
export function isSameBase(one: Base, other: Base): boolean {
  const parts = ({ commit, stack }: Base) =>
    [stack?.onto ?? commit, ...(stack?.results.map((result) => result.commit) ?? [])].join();
  return parts(one) === parts(other);
}

async function layerOf(stateDir: string, specId: string): Promise<Layer[]> {
  const evidence = await readEvidence(stateDir, specId);
  if (wasMerged(evidence)) return [];
  const { base, commit, ending } = evidence ?? {};
  if (base && commit && !ending) return [{ specId, from: base.commit, commit, base }];
  throw new JobError('cannot-stack', `${specId} has no result to build on. Run its job first.`);
}

async function clashOf(
  repository: Repository,
  { specId, base }: Layer,
  files: string[],
  { onto, earlier }: { onto: string; earlier: Layer[] },
): Promise<Clash> {
  const strangers = earlier.filter((layer) => !specsIn(base).includes(layer.specId));
  const rivals: Layer[] = [];
  for (const layer of strangers) {
    const changed = await changedEntries(repository.git, layer.from, layer.commit);
    if (changed.some(({ path }) => files.includes(path))) rivals.push(layer);
  }
  const hasBranchMoved = (base.stack?.onto ?? base.commit) !== onto;
  // After a rename, the file with the conflict may be one that no rival has changed.
  const blamed = rivals.length > 0 || hasBranchMoved ? rivals : strangers;
  if (blamed.length === 0 && !hasBranchMoved) {
    const message = `The result of ${specId} no longer fits the work beneath it, in ${some(files, 5)}. Move it over or merge it first.`;
    throw new JobError('cannot-stack', message);
  }
  return { outcome: 'clash', specId, files, with: blamed.map((layer) => layer.specId) };
}
