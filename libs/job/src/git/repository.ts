import { existsSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { isInside, shellQuote } from '@citadel/paths';
import { areIds, Git } from './git';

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
  /** The settings that decide how git writes a file's content. */
  conversions: Setting[];
}

export async function openRepository(projectDir: string): Promise<Repository> {
  const plain = new Git(projectDir);
  const [facts, conversions] = await Promise.all([
    plain.line([
      'rev-parse',
      '--path-format=absolute',
      '--show-toplevel',
      '--show-prefix',
      '--git-dir',
      '--git-common-dir',
      '--show-object-format',
    ]),
    readSettings(plain, `${DRIVERS}|${CONVERSIONS}`),
  ]);
  const [root = '', prefix = '', gitDir = '', commonDir = '', objectFormat = ''] =
    facts.split('\n');
  const drivers = conversions.filter(({ key }) => !key.startsWith('core.'));
  const git = plain.with({ cwd: root, settings: guardDrivers(drivers, { root, commonDir }) });
  return { git, root, prefix, gitDir, commonDir, objectFormat, conversions };
}

/** One line of git's configuration. */
export interface Setting {
  key: string;
  value: string;
  /** The file that holds it: absolute, or from the top of the checkout. */
  file: string;
}

/** The settings whose keys match, in the order in which git reads them. The last one counts. */
export async function readSettings(git: Git, keys: string): Promise<Setting[]> {
  const { text } = await git.run(['config', '-z', '--show-origin', '--get-regexp', keys], {
    allow: [1],
  });
  return [...text.matchAll(/file:([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)].map(
    ([, file = '', key = '', value = '']) => ({ key, value, file }),
  );
}

type Checkout = Pick<Repository, 'root' | 'commonDir'>;

/** Whether `path` is among the checkout's files, which a worker may have written. */
export function isCheckoutFile({ root, commonDir }: Checkout, path: string): boolean {
  const absolute = resolve(root, path);
  return isInside(root, absolute) && !isInside(commonDir, absolute);
}

/** The words of a shell command, roughly. */
export const wordsOf = (command: string): string[] =>
  command.split(/[\s"';&|<>()=]+/).filter(Boolean);

const DRIVERS = String.raw`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$`;
const CONVERSIONS = String.raw`^core\.(autocrlf|eol|symlinks|attributesfile)$`;

/**
 * Filters and merge drivers run unconfined. One that is defined in a file of the checkout, which a
 * worker may have written, is switched off. One that names a script in the checkout runs the
 * owner's copy of it, and never a job's.
 */
function guardDrivers(drivers: Setting[], checkout: Checkout): [string, string][] {
  const { root } = checkout;
  const guarded = new Map<string, string>();
  for (const { key, value: command, file } of drivers) {
    const words = wordsOf(command).filter((word) => /^[\w.]/.test(word));
    if (isCheckoutFile(checkout, file)) {
      guarded.set(key, key.startsWith('merge.') ? 'false' : '');
    } else if (words.some((word) => existsSync(join(root, word)))) {
      guarded.set(key, `cd ${shellQuote(root)} && ${command}`);
    } else {
      guarded.delete(key);
    }
  }
  return [...guarded];
}

/** A path from the top of the repository, as it is seen from the project's folder. */
export function fromProject({ prefix }: Pick<Repository, 'prefix'>, path: string): string {
  return posix.relative(`/${prefix}`, `/${path}`) + (path.endsWith('/') ? '/' : '');
}

/** The commit that a ref names, if it exists. */
export async function commitAt({ git }: Repository, ref: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`];
  return (await git.line(args, { allow: [1] })) || undefined;
}

/** The commit from which work for a base branch starts now, if the branch exists. */
export const baseTip = (
  repository: Repository,
  { branch, remote }: { branch: string; remote?: string },
): Promise<string | undefined> =>
  commitAt(repository, remote ? `refs/remotes/${remote}/${branch}` : `refs/heads/${branch}`);

export function treeOf({ git }: Repository, commit: string): Promise<string> {
  return git.line(['rev-parse', '--verify', `${commit}^{tree}`], { lasting: areIds(commit) });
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
