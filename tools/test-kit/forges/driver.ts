import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { type ScratchRepository, scratchRepository } from '../git';
import { type Files, scratchDir, writeFiles } from '../scratch';

export interface ForgeOptions {
  /** The first commit on `main`. */
  files?: Files;
  /** Whether each push starts a workflow, which is pending until `finishWorkflow`. */
  workflow?: boolean;
}

export interface Review {
  verdict?: 'approved' | 'changes-requested';
  body?: string;
  comments?: { file: string; line: number; body: string }[];
}

/** What people other than the owner do. They are all `colleague`. */
export interface People {
  comment(number: number, body: string): Promise<void>;
  review(number: number, review: Review): Promise<void>;
  /** As a CI service outside the forge does. It has no log. */
  reportStatus(
    commit: string,
    status: { name: string; state: 'pending' | 'success' | 'failure'; description?: string },
  ): Promise<void>;
  /** Ends the workflow of a branch's tip. `log` is what its step `Test` printed. */
  finishWorkflow(commit: string, state: 'success' | 'failure', log?: string): Promise<void>;
  /** Also forbids pushes to it. */
  protect(branch: string, rules?: { approvals?: number; checks?: string[] }): Promise<void>;
  allowOnly(method: 'merge' | 'squash'): Promise<void>;
  merge(number: number, method?: 'merge' | 'squash'): Promise<void>;
  close(number: number): Promise<void>;
  fileIssue(title: string, body: string): Promise<{ number: number; url: string }>;
  /** Ends the token in `env`. Git's login is another, and goes on working. */
  expireToken(): Promise<void>;
}

/** A forge on loopback with one private repository, `owner/project`. */
export interface TestForge extends People {
  kind: 'github' | 'gitea';
  /** The repository's page. */
  url: string;
  token: string;
  /** The variables that lead Citadel there. */
  env: Record<string, string>;
  /**
   * The owner's clone. The fake GitHub lives in the test's process, so this `git`, which blocks,
   * must not fetch or push: use `ownerGit`.
   */
  checkout: ScratchRepository;
  ownerGit(...args: string[]): Promise<string>;
  /** Runs git in the forge's own copy, to see what is there. */
  serverGit(...args: string[]): Promise<string>;
  /** The colleague pushes a commit, and gives it. A new branch starts at `from`. */
  push(
    branch: string,
    files: Files,
    options?: { from?: string; message?: string },
  ): Promise<string>;
}

export const PASSWORD = 'a-password-for-tests';
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
export const AS_COLLEAGUE = ['-c', 'user.name=Colleague', '-c', 'user.email=colleague@example.com'];

export async function gitIn(dir: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)('git', args, { cwd: dir, env: GIT_ENV });
  return stdout.trim();
}

/** Fills the empty repository at `url`, and gives the part of the driver that is only git. */
export async function gitDriver(url: string, files: Files = { 'README.md': 'A project\n' }) {
  const checkout = scratchRepository(files);
  const ownerGit = (...args: string[]) => gitIn(checkout.dir, ...args);
  const store = `${scratchDir({ logins: `${new URL(url).origin.replace('//', `//owner:${PASSWORD}@`)}\n` })}/logins`;
  checkout.git('config', 'credential.helper', `store --file=${store}`);
  checkout.git('remote', 'add', 'origin', `${url}.git`);
  await ownerGit('push', '--set-upstream', 'origin', 'main');

  const colleagueUrl = `${url.replace('//', `//colleague:${PASSWORD}@`)}.git`;
  const dir = scratchDir();
  const git = (...args: string[]) => gitIn(dir, ...AS_COLLEAGUE, ...args);
  const push: TestForge['push'] = async (
    branch,
    changed,
    { from = 'main', message = 'A change by a colleague' } = {},
  ) => {
    await git('init');
    await git('fetch', colleagueUrl, branch).catch(() => git('fetch', colleagueUrl, from));
    await git('checkout', '--detach', 'FETCH_HEAD');
    writeFiles(dir, changed);
    await git('add', '--all');
    await git('commit', '--allow-empty', '--message', message);
    await git('push', colleagueUrl, `HEAD:refs/heads/${branch}`);
    return git('rev-parse', 'HEAD');
  };
  return { checkout, ownerGit, push };
}
