import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { shellQuote } from '@citadel/paths';
import { Git } from './git';

/** The owner's repository. */
export interface Repository {
  /** Runs at the top of the owner's checkout. */
  git: Git;
  root: string;
  /** The project's folder from `root`: empty, or ending in a slash. */
  prefix: string;
  gitDir: string;
  /** Differs from `gitDir` when the checkout is a linked worktree. */
  commonDir: string;
  objectFormat: string;
}

export async function openRepository(projectDir: string): Promise<Repository> {
  const plain = new Git(projectDir);
  const [facts, drivers] = await Promise.all([
    plain.line([
      ...['rev-parse', '--path-format=absolute', '--show-toplevel', '--show-prefix'],
      ...['--git-dir', '--git-common-dir', '--show-object-format'],
    ]),
    plain.list(['config', '-z', '--show-origin', '--get-regexp', DRIVERS], { allow: [1] }),
  ]);
  const [root = '', prefix = '', gitDir = '', commonDir = '', objectFormat = ''] =
    facts.split('\n');
  const git = plain.with({ cwd: root, settings: guardDrivers(drivers, root, commonDir) });
  return { git, root, prefix, gitDir, commonDir, objectFormat };
}

const DRIVERS = String.raw`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$`;

/**
 * Filters and merge drivers run unconfined. One that is defined in a file of the checkout, which a
 * worker may have written, is switched off. One that names a script in the checkout runs the
 * owner's copy of it, and never a job's.
 */
function guardDrivers(listing: string[], root: string, commonDir: string): [string, string][] {
  const guarded = new Map<string, string>();
  for (let at = 0; at < listing.length; at += 2) {
    const origin = resolve(root, (listing[at] ?? '').replace(/^file:/, ''));
    const [key = '', ...lines] = (listing[at + 1] ?? '').split('\n');
    const command = lines.join('\n');
    const words = command.split(/[\s"';&|<>()]+/).filter((word) => /^[\w.]/.test(word));
    if (origin.startsWith(root + sep) && !origin.startsWith(commonDir + sep)) {
      guarded.set(key, key.startsWith('merge.') ? 'false' : '');
    } else if (words.some((word) => existsSync(join(root, word)))) {
      guarded.set(key, `cd ${shellQuote(root)} && ${command}`);
    } else {
      guarded.delete(key);
    }
  }
  return [...guarded];
}

/** The commit that a ref names, if it exists. */
export async function commitAt({ git }: Repository, ref: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`];
  return (await git.line(args, { allow: [1] })) || undefined;
}

export function treeOf({ git }: Repository, commit: string): Promise<string> {
  return git.line(['rev-parse', '--verify', `${commit}^{tree}`]);
}

/** The folder in which a branch is checked out, if it is. */
export async function checkoutOf(
  { git, root, gitDir }: Repository,
  branch: string,
): Promise<string | undefined> {
  const fields = await git.list(['worktree', 'list', '--porcelain', '-z']);
  const at = fields.indexOf(`branch refs/heads/${branch}`);
  const dir = fields
    .slice(0, Math.max(at, 0))
    .findLast((field) => field.startsWith('worktree '))
    ?.slice('worktree '.length);
  if (dir === undefined) return undefined;
  // For a submodule, and any checkout whose git folder lies elsewhere, git lists that folder.
  if (dir === gitDir || join(dir, '.git') === gitDir) return root;
  return existsSync(dir) ? dir : undefined;
}
