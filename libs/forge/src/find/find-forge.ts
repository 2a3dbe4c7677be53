import { Api, type Site } from '../api/api';
import { fetchTransport, type Transport } from '../api/transport';
import type { Forge, OtherRemote } from '../forge';
import { ForgeError } from '../forge-error';
import { Gitea } from '../hosts/gitea';
import { GitHub } from '../hosts/github';
import { inPath } from '../hosts/rest-forge';
import { type Address, parseAddress } from './address';
import { type Env, type Place, run } from './run';
import { siteAt } from './sites';

export interface FindOptions {
  /** By default that of the current branch, else `origin`, else the only one. */
  remote?: string;
  /** By default `process.env`. */
  env?: Env;
  /** By default Node's `fetch`. */
  transport?: Transport;
  /** Hears of each token before its first use, so that it can be kept out of logs. */
  onToken?: (token: string) => void;
}

/** The way from a repository's page to a branch's, on sites with no API here. */
const BRANCH_PAGES: [RegExp, string][] = [
  [/(^|\.)gitlab\./, '-/tree'],
  [/^bitbucket\.org$/, 'branch'],
  [/^codeberg\.org$|^(gitea|forgejo)\./, 'src/branch'],
];

/** The forge of the git repository at `dir`. It asks only programs on this machine. */
export async function findForge(
  dir: string,
  options: FindOptions = {},
): Promise<Forge | OtherRemote> {
  const { env = process.env, transport = fetchTransport, onToken } = options;
  const place = { dir, env };
  const remote = options.remote ?? (await defaultRemote(place));
  const pushUrl = remote && (await git(place, 'remote', 'get-url', '--push', '--', remote));
  if (!remote || !pushUrl) {
    const problem = `${dir} has no git remote called ${remote ?? 'origin'}.`;
    throw new ForgeError(
      'NO_REMOTE',
      problem,
      `Add it: git remote add ${remote ?? 'origin'} <url>`,
    );
  }
  // `insteadOf` may lead from a short name to the forge, or from the forge to a mirror.
  const written = (await git(place, 'config', `remote.${remote}.url`)) ?? pushUrl;
  const site = await firstSite([...new Set([pushUrl, written])], place);
  if (!site) return otherRemote(remote, pushUrl);

  const read = async () => {
    const token = await site.login.read();
    if (token) onToken?.(token);
    return token;
  };
  const api = new Api({ ...site, login: { ...site.login, read } }, transport);
  return site.kind === 'github' ? new GitHub(api, remote) : new Gitea(api, remote);
}

const git = async (place: Place, ...args: string[]) => (await run(place, 'git', ...args)).out;

async function defaultRemote(place: Place): Promise<string | undefined> {
  const names = (await git(place, 'remote'))?.split('\n').filter(Boolean) ?? [];
  if (names.length < 2) return names[0];
  const branch = (await git(place, 'branch', '--show-current')) ?? '';
  const tracked = await git(place, 'config', `branch.${branch}.remote`);
  return names.find((name) => name === tracked) ?? 'origin';
}

async function firstSite(urls: string[], place: Place): Promise<Site | undefined> {
  for (const address of urls.flatMap((url) => parseAddress(url) ?? [])) {
    const site = (await siteAt(address, place)) ?? (await siteBehindAlias(address, place));
    if (site) return site;
  }
  return undefined;
}

/** People with two accounts give a host a second name in `~/.ssh/config`. */
async function siteBehindAlias(address: Address, place: Place): Promise<Site | undefined> {
  if (address.origin) return undefined;
  const { out = '' } = await run(place, 'ssh', '-G', '--', address.hostname);
  const hostname = /^hostname (\S+)$/m.exec(out)?.[1] ?? address.hostname;
  return hostname === address.hostname ? undefined : siteAt({ ...address, hostname }, place);
}

function otherRemote(remote: string, pushUrl: string): OtherRemote {
  const address = parseAddress(pushUrl);
  const url = address
    ? `${address.origin?.origin ?? `https://${address.hostname}`}/${address.path}`
    : pushUrl;
  const [, page] = BRANCH_PAGES.find(([host]) => host.test(address?.hostname ?? '')) ?? [];
  return {
    kind: 'other',
    remote,
    url,
    branchUrl: (branch) => (page ? `${url}/${page}/${inPath(branch)}` : url),
  };
}
