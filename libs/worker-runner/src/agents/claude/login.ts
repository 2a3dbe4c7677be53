import { readFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellQuote } from '@citadel/paths';
import { claudeDirOf, homeOf } from '../../sandbox/credentials';
import { realPath } from '../../sandbox/paths';
import type { Env } from '../../settings';
import { statsOf } from './outdated';

/** Who pays for a request, and where it goes. */
const LOGIN_VARIABLE =
  /^(ANTHROPIC_|AWS_|AZURE_|GOOGLE_|GCLOUD_|CLOUD_ML_|VERTEX_REGION_|CLAUDE_CODE_(OAUTH_|CLIENT_|API_KEY_HELPER_|SKIP_\w+_AUTH$))/;
const PROVIDER = /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)$/;
const KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'];
/** The settings that name a command which prints or renews a login. */
const HELPERS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh'];
/** The variables that name a file with a login in it. */
const LOGIN_FILE = /_CREDENTIALS$|_CREDENTIALS_FILE$|_TOKEN_FILE$|^CLAUDE_CODE_CLIENT_KEY$/;
const REFRESH_LIMIT_MS = 10_000;

/** The login in the owner's `settings.json`, of which a worker loads nothing else. */
export interface StoredLogin {
  variables: Record<string, string>;
  helpers: Record<string, string>;
}

function textsOf(object: unknown, isWanted: (name: string) => boolean): Record<string, string> {
  const entries = Object.entries(object ?? {}).filter(
    ([name, value]) => isWanted(name) && ['string', 'number', 'boolean'].includes(typeof value),
  );
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

function readStoredLogin(env: Env): StoredLogin {
  try {
    // `trim` also drops a byte-order mark.
    const text = readFileSync(join(claudeDirOf(env), 'settings.json'), 'utf8').trim();
    const settings = JSON.parse(text) as { env?: unknown };
    return {
      variables: textsOf(settings.env, (name) => LOGIN_VARIABLE.test(name) || PROVIDER.test(name)),
      helpers: textsOf(settings, (name) => HELPERS.includes(name)),
    };
  } catch {
    return { variables: {}, helpers: {} }; // Claude Code too goes on without a file that it cannot read.
  }
}

/** The variables of the login in Claude Code's `settings.json`, for a program that redacts secrets. */
export const claudeLoginVariables = (env: Env) => readStoredLogin(env).variables;

const namesALogin = (env: Env) =>
  Object.entries(env).some(
    ([name, value]) => value && value !== '0' && (KEYS.includes(name) || PROVIDER.test(name)),
  );

/**
 * What a process takes from the stored login. `env` comes first, and two logins are never mixed,
 * which could send the key of one to the server of the other.
 */
export function loginFor(env: Env): StoredLogin {
  const { variables, helpers } = readStoredLogin(env);
  if (namesALogin(env) && (namesALogin(variables) || helpers.apiKeyHelper)) {
    return { variables: {}, helpers: {} };
  }
  // A helper runs outside the sandbox. In the worker's folder, it could run what the worker put there.
  const atHome = (command: string) => `cd ${shellQuote(homeOf(env))} || exit\n${command}`;
  return {
    variables: textsOf(variables, (name) => !env[name]),
    helpers: Object.fromEntries(
      Object.entries(helpers).map(([name, line]) => [name, atHome(line)]),
    ),
  };
}

/** The files that the stored login names. A program on `PATH`, such as `cat`, is no secret. */
export function loginFiles(env: Env): string[] {
  const { variables, helpers } = readStoredLogin(env);
  const home = homeOf(env);
  const programDirs = ['/bin', ...(env.PATH?.split(delimiter) ?? [])].map(realPath);
  const words = Object.values(helpers).flatMap((line) =>
    [...line.matchAll(/"([^"]+)"|'([^']+)'|([^\s"'<>|;&()]+)/g)].map(
      ([, double, single, bare]) => double ?? single ?? bare ?? '',
    ),
  );
  return [...Object.values(textsOf(variables, (name) => LOGIN_FILE.test(name))), ...words]
    .map((word) => word.replace(/^(~|\$HOME|\$\{HOME\})\//, ''))
    .map((path) => (isAbsolute(path) ? path : join(home, path)))
    .filter((path) => statsOf(path)?.isFile() && !programDirs.includes(realPath(dirname(path))));
}

/**
 * Resolves once no Claude Code is refreshing the subscription login, or after 10 s. The server
 * revokes the old token at once, so a process that ends before the answer logs its owner out.
 */
export async function claudeLoginSaved(env: Env): Promise<void> {
  const lock = join(claudeDirOf(env), '.oauth_refresh.lock');
  const deadline = Date.now() + REFRESH_LIMIT_MS;
  // An older lock was left by a crash.
  const isHeld = () => Date.now() - (statsOf(lock)?.mtimeMs ?? 0) < REFRESH_LIMIT_MS;
  while (Date.now() < deadline && isHeld()) await sleep(25);
}
