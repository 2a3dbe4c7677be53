import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '@citadel/paths';
import type { Base } from '@citadel/spec-store';
import type { JobErrorCode } from '../error';
import { isAncestor } from './commits';
import { Git, GitError } from './git';
import { baseTip, commitAt, openRepository, type Repository } from './repository';
import { hasUncommitted } from './staging';
import { gitTooOld } from './version';

/** Whether a job can start. `uncommitted`: the project has edits that the job will not see. */
export type Inspection =
  | { kind: 'not-git' }
  /** `reason` includes the mend. */
  | { kind: 'refused'; code: JobErrorCode; reason: string }
  | { kind: 'ready'; base: Base; uncommitted: boolean };

const refused = (code: JobErrorCode, reason: string): Inspection => ({
  kind: 'refused',
  code,
  reason,
});

/**
 * Whether a job can start in this project, and from which commit: the tip of `branch`, or without
 * one, of the branch that is checked out. Edits in `except`, which names files and folders from the
 * project's own, do not count as `uncommitted`. With `remote`, the branch is that remote's, as it
 * was last fetched.
 */
export async function inspectRepository(
  projectDir: string,
  branch?: string,
  { except = [], remote }: { except?: string[]; remote?: string } = {},
): Promise<Inspection> {
  try {
    if (!(await isInRepository(projectDir))) return { kind: 'not-git' };
    const tooOld = gitTooOld(await new Git(projectDir).line(['version']));
    if (tooOld) return refused('git-too-old', tooOld);
    return await inspect(await openRepository(projectDir), { branch, remote }, except);
  } catch (error) {
    if (error instanceof GitError) return refused(error.code, error.message);
    throw error;
  }
}

/** Whether the folder is in git. One that the repository around it ignores is not. */
export async function isInRepository(projectDir: string): Promise<boolean> {
  if (existsSync(join(projectDir, '.git/HEAD'))) return true;
  const git = new Git(projectDir).with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  try {
    return (await git.run(['check-ignore', '--quiet', '.'], { allow: [1] })).exitCode === 1;
  } catch (error) {
    if (/not a git repository|ENOENT/.test(String(error))) return false;
    throw error;
  }
}

/** The branch that is checked out. There is none outside git, or while HEAD is detached. */
export async function currentBranch(projectDir: string): Promise<string | undefined> {
  try {
    const [inside, branch] = await Promise.all([
      isInRepository(projectDir),
      checkedOutBranch(new Git(projectDir)),
    ]);
    return inside ? branch : undefined;
  } catch (error) {
    // `inspectRepository` gives the reason when the job is to start.
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** Whether `commit` is `tip`, or in its history. One that git no longer has is not. */
export async function holdsCommit(
  projectDir: string,
  tip: string,
  commit: string,
): Promise<boolean> {
  const repository = await openRepository(projectDir);
  const known = await commitAt(repository, commit);
  return known !== undefined && isAncestor(repository, known, tip);
}

async function checkedOutBranch(git: Git): Promise<string | undefined> {
  const head = await git.line(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
  return head.replace(/^refs\/heads\//, '') || undefined;
}

async function inspect(
  repository: Repository,
  { branch: wanted, remote }: { branch?: string; remote?: string },
  except: string[],
): Promise<Inspection> {
  const { git, prefix } = repository;
  const current = await checkedOutBranch(git);
  const branch = wanted ?? current;
  if (branch === undefined) {
    return refused(
      'detached-head',
      'HEAD is detached, so there is no branch to merge into. Switch to one: git switch <branch>, or git switch -c <new branch>',
    );
  }
  const ref = `refs/heads/${branch}`;
  const isName = branch === current || (await git.succeeds(['check-ref-format', ref]));
  const commit = isName ? await baseTip(repository, { branch, remote }) : undefined;
  const mend = 'git add -A && git commit -m "First commit"';
  if (!commit) {
    return refused(
      branch === current ? 'no-commit' : 'branch-gone',
      branch === current
        ? `This repository has no commit yet. Make one: ${mend}`
        : `There is no branch ${branch}. Make it with git branch ${shellQuote(branch)} <commit>, or order the job again on another branch.`,
    );
  }
  if (prefix && !(await git.succeeds(['cat-file', '-e', `${commit}:${prefix}`]))) {
    return refused(
      'no-commit',
      `Nothing in ${prefix} is committed on ${branch} yet. Commit it: ${mend}`,
    );
  }
  const head = branch === current && (remote ? await commitAt(repository, 'HEAD') : commit);
  const uncommitted = !!head && (await hasUncommitted(repository, head, except));
  return { kind: 'ready', base: { branch, commit, ...(remote && { remote }) }, uncommitted };
}
