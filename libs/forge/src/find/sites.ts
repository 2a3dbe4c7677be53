import type { Site } from '../api/api';
import type { Login } from '../api/connection';
import { ForgeError } from '../forge-error';
import { type Address, repositoryOn } from './address';
import { type Env, type Place, run } from './run';

const GITHUB = new URL('https://github.com');
const TOKENS = ['GH_TOKEN', 'GITHUB_TOKEN'];
const ENTERPRISE_TOKENS = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

/** The forge at an address, with the one login that belongs to it. */
export async function siteAt(given: Address, place: Place): Promise<Site | undefined> {
  const { env } = place;
  const isAlias = /^(ssh|www)\.github\.com$/.test(given.hostname);
  const address = isAlias ? { hostname: GITHUB.hostname, path: given.path } : given;

  const gitea = siteIn(env, 'CITADEL_GITEA_URL');
  const onGitea = gitea && repositoryOn(gitea, address);
  if (onGitea) {
    const webUrl = gitea.origin + gitea.pathname.replace(/\/$/, '');
    const mend = `Make a token at ${webUrl}/user/settings/applications with write:repository, read:issue and read:user, and set CITADEL_GITEA_TOKEN.`;
    const login = variableLogin(env, 'CITADEL_GITEA_TOKEN', mend);
    return { kind: 'gitea', webUrl, apiUrl: `${webUrl}/api/v1`, ...onGitea, login };
  }

  const named = siteIn(env, 'GH_HOST') ?? GITHUB;
  const web = repositoryOn(named, address)
    ? named
    : new URL(`https://${address.origin?.host ?? address.hostname}`);
  const repository = repositoryOn(web, address);
  if (!repository) return undefined;
  const variable = variablesFor(web, named, env).find((name) => env[name]?.trim());
  const mend = `Make a token with the scope "repo" at ${web.origin}/settings/tokens, and set ${variable}.`;
  const login = variable ? variableLogin(env, variable, mend) : ghLogin(web, place);
  const isGitHub = [GITHUB.host, named.host].includes(web.host) || (await login.read());
  if (!isGitHub) return undefined;
  const isCloud = web.host === GITHUB.host || web.host.endsWith('.ghe.com');
  const apiUrl = isCloud ? `https://api.${web.host}` : `${web.origin}/api/v3`;
  return { kind: 'github', webUrl: web.origin, apiUrl, ...repository, login };
}

/** `GH_TOKEN` belongs to `GH_HOST`, unless that has a token of its own. Then it is github.com's. */
function variablesFor(web: URL, named: URL, env: Env): string[] {
  if (web.host === named.host)
    return web.host === GITHUB.host ? TOKENS : [...ENTERPRISE_TOKENS, ...TOKENS];
  const hasOwn = ENTERPRISE_TOKENS.some((name) => env[name]?.trim());
  return web.host === GITHUB.host && hasOwn && !named.host.endsWith('.ghe.com') ? TOKENS : [];
}

function siteIn(env: Env, name: string): URL | undefined {
  const value = env[name]?.trim().replace(/\/api\/v\d\/?$/, '');
  if (!value) return undefined;
  const url = URL.parse(value.includes('://') ? value : `https://${value}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  // The value is not quoted, since it may hold a password.
  throw new ForgeError(
    'INVALID_SETTING',
    `${name} is no web address.`,
    'Set it to one such as https://git.example.com.',
  );
}

const variableLogin = (env: Env, source: string, mend: string): Login => ({
  source,
  mend,
  read: () => Promise.resolve(env[source]?.trim()),
});

function ghLogin({ host }: URL, { dir, env }: Place): Login {
  // Asked about any host, gh would answer with these.
  const blanked = Object.fromEntries(
    [...TOKENS, ...ENTERPRISE_TOKENS].map((name) => [name, undefined]),
  );
  const place = { dir, env: { ...env, ...blanked } };
  const variables =
    host === GITHUB.host && !env.GH_HOST ? 'GH_TOKEN' : `GH_TOKEN with GH_HOST=${host}`;
  return {
    source: 'the login of gh',
    mend: `Run "gh auth login --hostname ${host}", or set ${variables}.`,
    read: async () => (await run(place, 'gh', 'auth', 'token', `--hostname=${host}`)).out,
  };
}
