import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { oneLine } from '@citadel/plain-text';
import { JobError } from '../error';
import { inTurn } from '../in-turn';
import { Git, GitError } from './git';
import { usesLfs } from './lfs';
import {
  baseTip,
  isCheckoutFile,
  openRepository,
  readSettings,
  type Repository,
  type Setting,
  wordsOf,
} from './repository';
import { leadsIntoCheckout, NO_PROMPTS } from './signing';

const TIMEOUT_MINUTES = 10;
/** What decides where git connects to, and which programs it runs on the way. */
const CONNECTING = String.raw`^(credential|url|remote|http|protocol|ssh|lfs)\.|^core\.(sshcommand|askpass|gitproxy|alternaterefscommand)$`;
const COMMAND = /\.(helper|sshcommand|askpass|gitproxy|alternaterefscommand|(upload|receive)pack)$/;
/** A connection that has gone silent is given up long before the time limit. */
const STALLED: [string, string][] = [
  ['http.lowSpeedLimit', '1'],
  ['http.lowSpeedTime', '60'],
];

/** Where a local branch's work belongs. `isTracked`: git's own settings say so. */
export interface Upstream {
  remote: string;
  branch: string;
  isTracked: boolean;
}

/** The branch that `branch` tracks, or else its namesake on `origin` or on the only remote. */
export async function upstreamOf(
  projectDir: string,
  branch: string,
): Promise<Upstream | undefined> {
  const keys = String.raw`^(remote\..*\.url|branch\..*\.(remote|merge))$`;
  const settings = await readSettings(new Git(projectDir), keys);
  const valueOf = (name: string) => settings.findLast(({ key }) => key === name)?.value;
  const remotes = new Set(
    settings.flatMap(({ key }) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []),
  );
  const remote = valueOf(`branch.${branch}.remote`);
  const tracked = /^refs\/heads\/(.+)/.exec(valueOf(`branch.${branch}.merge`) ?? '')?.[1];
  if (remote && tracked && remotes.has(remote)) return { remote, branch: tracked, isTracked: true };
  const only = [...remotes].find((name) => name === 'origin' || remotes.size === 1);
  return only ? { remote: only, branch, isTracked: false } : undefined;
}

/**
 * Fetches branches with git's own login, and gives the commit of each, or `undefined` where the
 * remote has none. Only remote-tracking branches move.
 */
export async function fetchBranches(
  projectDir: string,
  remote: string,
  branches: string[],
  signal?: AbortSignal,
): Promise<(string | undefined)[]> {
  return new Remote(await openRepository(projectDir), remote, signal).fetch(branches);
}

/** Fetches a local branch's upstream, and counts the commits there that it lacks. */
export async function commitsBehind(
  projectDir: string,
  local: string,
  { remote, branch }: Upstream,
  signal?: AbortSignal,
): Promise<number> {
  const repository = await openRepository(projectDir);
  const [tip] = await new Remote(repository, remote, signal).fetch([branch]);
  const count = ['rev-list', '--count', `refs/heads/${local}..${tip ?? ''}`, '--'];
  return tip ? Number(await repository.git.line(count)) : 0;
}

/** One remote of the owner's repository. Nothing asks for a password, and no hook runs. */
export class Remote {
  constructor(
    private readonly repository: Repository,
    private readonly name: string,
    private readonly signal?: AbortSignal,
  ) {}

  fetch(branches: string[]): Promise<(string | undefined)[]> {
    const { repository, name: remote, signal } = this;
    const fetchAll = async () => {
      const refs = branches.map((branch) => `refs/heads/${branch}`);
      const listing = (await this.run(['ls-remote', '--', remote, ...refs])).split('\n');
      const listed = refs.map(
        (ref) => listing.find((line) => line.endsWith(`\t${ref}`))?.split('\t')[0],
      );
      const tips = () =>
        Promise.all(
          branches.map(async (branch, at) => listed[at] && baseTip(repository, { branch, remote })),
        );
      const known = await tips();
      const refspecs = branches
        .filter((_, at) => known[at] !== listed[at])
        .map((branch) => `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`);
      if (refspecs.length === 0) return known;
      const nothingElse = ['--no-tags', '--no-prune', '--no-recurse-submodules', '--refmap='];
      const noUpkeep = ['--no-write-fetch-head', '--no-auto-maintenance'];
      await this.run(['fetch', '--quiet', ...nothingElse, ...noUpkeep, '--', remote, ...refspecs]);
      return tips();
    };
    return inTurn(`${repository.commonDir}:fetch`, fetchAll, signal).catch((cause: unknown) => {
      if (!(cause instanceof GitError)) throw cause;
      const said = oneLine(cause.message.replace(/:\/\/[^\s/]+@/g, '://'), 500);
      const message = `Nothing could be fetched from ${remote}: ${said}\nSee that "git fetch ${remote}" works with no typing, and try again.`;
      throw new JobError('fetch-failed', message, { cause });
    });
  }

  /** Moves `branch` to `commit`, if it is still at `from`. With no `from`, it must not exist. */
  async push(branch: string, commit: string, from: string | undefined): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const nothingElse = ['--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
    const lease = `--force-with-lease=${ref}:${from ?? ''}`;
    try {
      // Git LFS would upload from a hook. Without this, the remote would get pointers to nothing.
      if (usesLfs(this.repository)) await this.run(['lfs', 'push', '--', this.name, commit]);
      await this.run(['push', ...nothingElse, lease, '--', this.name, `${commit}:${ref}`]);
    } catch (cause) {
      if (!(cause instanceof GitError)) throw cause;
      throw new JobError('push-refused', cause.message.replace(/^git \w+ failed: /, ''), { cause });
    }
  }

  private async run(args: string[]): Promise<string> {
    const { repository } = this;
    const unsafe = (await readSettings(repository.git, CONNECTING)).find((one) =>
      this.isUnsafe(one),
    );
    if (unsafe) {
      const key = unsafe.key.replace(/\/\/[^\s/]+@/, '//');
      const message = `Git's setting ${key} comes from a file in the checkout, or leads to one, and a worker can write there. Move that file elsewhere.`;
      throw new JobError('unsafe-remote', message);
    }
    this.signal?.throwIfAborted();
    const env = { ...NO_PROMPTS, GCM_INTERACTIVE: 'never' };
    const timeout = AbortSignal.timeout(TIMEOUT_MINUTES * 60_000);
    const signal = AbortSignal.any([timeout, ...(this.signal ? [this.signal] : [])]);
    try {
      return await repository.git.with({ env, settings: STALLED }).line(args, { signal });
    } catch (error) {
      this.signal?.throwIfAborted();
      throw timeout.aborted ? new GitError('The connection timed out.') : error;
    }
  }

  /** Whatever git runs to connect is unconfined, as are the hooks of a remote on this machine. */
  private isUnsafe({ key, value, file }: Setting): boolean {
    const { repository } = this;
    if (isCheckoutFile(repository, file)) return true;
    if (COMMAND.test(key)) {
      return wordsOf(value.replace(/^!/, '')).some((word) => leadsIntoCheckout(repository, word));
    }
    const isAddress = [`remote.${this.name}.url`, `remote.${this.name}.pushurl`].includes(key);
    const path = resolve(repository.root, value.replace(/^file:\/\//, ''));
    return isAddress && existsSync(path) && isCheckoutFile(repository, path);
  }
}
