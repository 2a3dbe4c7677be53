import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { JobError } from '../error';
import { commitTree } from '../git/commits';
import { hasToolName } from '../git/generated';
import { commitAt, type Repository, treeOf } from '../git/repository';
import { stageAll, withIndex } from '../git/staging';

/** One end of a range: its commit, and what people call it. */
export interface End {
  name: string;
  commit: string;
}

export interface Range {
  /** Where `head` left the base, so that later commits on the base are no part of the change. */
  base: End;
  head: End;
  /** `head` is then a commit on no branch, which holds the files as they are. */
  uncommitted: boolean;
}

const MAIN_BRANCHES = ['main', 'master', 'trunk'];
const SHALLOW =
  'This clone is shallow, and may lack it. Run git fetch --unshallow, or on GitHub Actions give the checkout fetch-depth: 0.';

/** Reads `base..head`. Without a head, that is the checkout with its uncommitted work. */
export async function resolveRange(repository: Repository, text = ''): Promise<Range> {
  const [baseName = '', headName = '', ...more] = text.trim().split(/\.{2,3}/);
  if (more.length > 0)
    throw new JobError('bad-range', `"${text}" is no range. Write it like main..my-branch.`);

  const tip = headName ? await endNamed(repository, headName) : await checkedOut(repository);
  const from = baseName ? await endNamed(repository, baseName) : await usualBase(repository, tip);
  const fork = await forkOf(repository, from.commit, tip.commit);
  if (!fork) throw badRange(repository, `${from.name} and ${tip.name} have no commit in common.`);
  const commit = headName ? tip.commit : await withUncommitted(repository, tip.commit);
  if ((await treeOf(repository, commit)) === (await treeOf(repository, fork))) {
    const hint = text ? '' : ' To prove the last commit, name the range HEAD~1..HEAD.';
    const shallow = isShallow(repository) && !text ? ` ${SHALLOW.replace('it.', 'the base.')}` : '';
    throw new JobError(
      'no-changes',
      `There is nothing to prove: ${tip.name} has no changes since ${from.name}.${shallow || hint}`,
    );
  }
  return {
    base: { ...from, commit: fork },
    head: { ...tip, commit },
    uncommitted: commit !== tip.commit,
  };
}

const isShallow = ({ commonDir }: Repository) => existsSync(join(commonDir, 'shallow'));

const badRange = (repository: Repository, why: string) =>
  new JobError('bad-range', isShallow(repository) ? `${why} ${SHALLOW}` : why);

async function endNamed(repository: Repository, name: string): Promise<End> {
  const find = (ref: string) => (ref.startsWith('-') ? undefined : commitAt(repository, ref));
  // A CI checkout has the other branches only as the remote's.
  const commit = (await find(name)) ?? (await find(`origin/${name}`));
  if (!commit) throw badRange(repository, `There is no branch or commit "${name}".`);
  return { name, commit };
}

const shortName = ({ git }: Repository, ref: string) =>
  git.line(['rev-parse', '--verify', '--quiet', '--abbrev-ref', ref], { allow: [1, 128] });

async function checkedOut(repository: Repository): Promise<End> {
  const commit = await commitAt(repository, 'HEAD');
  if (!commit)
    throw new JobError(
      'no-commit',
      'This repository has no commit yet, so there is nothing to compare with.',
    );
  return { name: await shortName(repository, 'HEAD'), commit };
}

async function forkOf({ git }: Repository, a: string, b: string): Promise<string | undefined> {
  return (await git.line(['merge-base', a, b], { allow: [1] })) || undefined;
}

/**
 * The branch that `tip` left last, of its upstream and the main branches. An upstream that is only
 * the same branch, pushed, counts for a main branch alone.
 */
async function usualBase(repository: Repository, tip: End): Promise<End> {
  const upstream = await shortName(repository, `${tip.name}@{upstream}`);
  const remoteMain = await shortName(repository, 'origin/HEAD');
  const isMain = MAIN_BRANCHES.includes(tip.name) || remoteMain === `origin/${tip.name}`;
  const names = isMain
    ? [upstream]
    : [
        upstream.endsWith(`/${tip.name}`) ? '' : upstream,
        ...MAIN_BRANCHES,
        remoteMain,
        ...MAIN_BRANCHES.map((name) => `origin/${name}`),
      ];

  let nearest: (End & { distance: number }) | undefined;
  for (const name of names.filter(Boolean)) {
    const commit = await commitAt(repository, name);
    if (!commit) continue;
    const distance = Number(
      await repository.git.line(['rev-list', '--count', `${commit}..${tip.commit}`]),
    );
    if (distance < (nearest?.distance ?? Infinity)) nearest = { name, commit, distance };
  }
  if (nearest) return { name: nearest.name, commit: nearest.commit };
  if (isMain) return { name: 'its last commit', commit: tip.commit };
  throw badRange(
    repository,
    'There is no upstream or main branch to compare with. Name a base, as in develop..HEAD.',
  );
}

/** Adds objects to the repository, and touches neither its index nor a ref. */
async function withUncommitted(repository: Repository, head: string): Promise<string> {
  const tree = await withIndex(repository.git, join(repository.gitDir, 'index'), async (git) => {
    await stageAll(git, (path) => !hasToolName(path) && !/(^|\/)\.env(\.|$)/.test(path));
    return git.line(['write-tree']);
  });
  return tree === (await treeOf(repository, head))
    ? head
    : commitTree(repository, tree, [head], 'Uncommitted work');
}
