import { type Repository, treeOf } from './repository';

/** Makes a commit that no branch points to yet: in the owner's name, if git knows one. */
export async function commitTree(
  { git }: Repository,
  tree: string,
  parents: string[],
  message: string,
  { sign, signal }: { sign?: boolean; signal?: AbortSignal } = {},
): Promise<string> {
  const known = await git.succeeds(['var', 'GIT_COMMITTER_IDENT'], { lasting: true });
  const settings: [string, string][] = [
    ['user.name', 'Citadel'],
    ['user.email', 'citadel@localhost'],
  ];
  const flags = [sign ? '--gpg-sign' : '--no-gpg-sign', ...parents.flatMap((id) => ['-p', id])];
  return (known ? git : git.with({ settings })).line(['commit-tree', ...flags, tree], {
    input: `${message.replaceAll('\0', '').trim()}\n`,
    signal,
  });
}

export interface Combination {
  /** Holds conflict markers in the files of `conflicts`. */
  tree: string;
  conflicts: string[];
}

/** Applies the change between `from` and `to` on top of `onto`, without a checkout. */
export async function combine(
  repository: Repository,
  { from, to, onto }: { from: string; to: string; onto: string },
): Promise<Combination> {
  if (onto === from || onto === (await treeOf(repository, from))) {
    return { tree: await treeOf(repository, to), conflicts: [] };
  }
  // Two children of `from` make it the merge base, even where the owner has rewritten history.
  const sides = await Promise.all(
    [onto, to].map((side) =>
      commitTree(repository, `${side}^{tree}`, [from], 'One side of a merge'),
    ),
  );
  return mergeOf(repository, sides);
}

/** What git would make of merging two commits. */
export async function mergeOf({ git }: Repository, sides: string[]): Promise<Combination> {
  const { text, exitCode } = await git.run(
    ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides],
    { allow: [1] },
  );
  const [tree = '', ...conflicts] = text.split('\0').filter(Boolean);
  // Git blames no single file for some conflicts between renamed folders.
  return { tree, conflicts: exitCode === 1 && conflicts.length === 0 ? ['.'] : conflicts };
}

/** Those of `paths` that hold a conflict marker in `commit`. */
export async function withConflictMarkers({ git }: Repository, commit: string, paths: string[]) {
  if (paths.length === 0) return [];
  const marker = '^(<{7}|>{7}) [0-9a-f]{40}';
  // Not every name can be an argument.
  const grep = ['grep', '-z', '-l', '--no-color', '-E', marker, commit];
  return (await git.list(grep, { allow: [1] }))
    .map((hit) => hit.slice(commit.length + 1))
    .filter((path) => paths.includes(path) || paths.includes('.'));
}

/** Whether `commit` is `tip`, or in its history. */
export function isAncestor(
  { git }: Pick<Repository, 'git'>,
  commit: string,
  tip: string,
): Promise<boolean> {
  return git.succeeds(['merge-base', '--is-ancestor', commit, tip]);
}
