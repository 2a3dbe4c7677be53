import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitTooOld } from './version';
import { Git, GitError } from './git';
import { commitAt, openRepository, type Repository } from './repository';
import { uncommittedPaths } from './snapshot';

export type Inspection =
  | { kind: 'not-git' }
  /** `reason` includes the mend. */
  | { kind: 'refused'; reason: string }
  | { kind: 'ready'; base: { branch: string; commit: string }; uncommitted: boolean };

const refused = (reason: string): Inspection => ({ kind: 'refused', reason });

/** Whether a job can start in this project, and from which commit. */
export async function inspectRepository(projectDir: string): Promise<Inspection> {
  try {
    if (!(await isInRepository(projectDir))) return { kind: 'not-git' };
    const tooOld = gitTooOld(await new Git(projectDir).line(['version']));
    if (tooOld) return refused(tooOld);
    return await inspect(await openRepository(projectDir));
  } catch (error) {
    if (error instanceof GitError) return refused(error.message);
    throw error;
  }
}

/** A folder that the repository around it ignores is not in that repository. */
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

async function inspect(repository: Repository): Promise<Inspection> {
  const { git, prefix } = repository;
  const commit = await commitAt(repository, 'HEAD');
  const mend = 'git add -A && git commit -m "First commit"';
  if (!commit) return refused(`This repository has no commit yet. Make one: ${mend}`);
  const head = await git.line(['symbolic-ref', '--quiet', 'HEAD'], { allow: [1] });
  if (!head) {
    return refused(
      'HEAD is detached, so there is no branch to merge into. Switch to one: git switch <branch>, or git switch -c <new branch>',
    );
  }
  if (!(await git.succeeds(['cat-file', '-e', `${commit}:${prefix}`]))) {
    return refused(`Nothing in ${prefix} is committed yet. Commit it: ${mend}`);
  }
  const branch = head.replace(/^refs\/heads\//, '');
  const uncommitted = (await uncommittedPaths(repository, commit)).length > 0;
  return { kind: 'ready', base: { branch, commit }, uncommitted };
}
