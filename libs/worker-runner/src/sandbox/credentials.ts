import { readFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { isSecretName } from '@citadel/secrets';
import type { Env } from '../settings';

const IN_HOME = [
  ...['.claude', '.claude.json', '.claude.json.backup', '.anthropic', '.codex', '.gemini'],
  ...['.ssh', '.gnupg', '.password-store', '.local/share/keyrings', 'Library/Keychains'],
  ...['.aws', '.azure', '.kube', '.docker', '.oci', '.vault-token', '.terraform.d', '.pgpass'],
  ...['.git-credentials', '.git-credential-cache', '.netrc', '.bash_history', '.zsh_history'],
  ...['.pypirc', '.gem/credentials', '.cache/huggingface/token'],
];

const IN_CONFIG = [
  ...['anthropic', 'gcloud', 'gh', 'glab-cli', 'hub', 'git/credentials', 'doctl', 'op', 'rclone'],
  ...['containers/auth.json', 'pypoetry/auth.toml'],
];

const NAMED_BY = [
  ...['CLAUDE_CONFIG_DIR', 'ANTHROPIC_CONFIG_DIR', 'CLAUDE_CODE_CLIENT_KEY', 'GNUPGHOME', 'NETRC'],
  ...['AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE', 'AZURE_CONFIG_DIR'],
  ...['GOOGLE_APPLICATION_CREDENTIALS', 'CLOUDSDK_CONFIG', 'KUBECONFIG', 'DOCKER_CONFIG'],
  ...['GH_CONFIG_DIR', 'CODEX_HOME'],
];

/** These hold no secret, or not always, but lead to the model or to the owner's SSH keys. */
const PRIVATE_VARIABLE = /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE_GEMINI)_|^SSH_AUTH_SOCK$/;

export const homeOf = (env: Env): string => env.HOME ?? homedir();

export const claudeDirOf = (env: Env) => env.CLAUDE_CONFIG_DIR ?? join(homeOf(env), '.claude');

/** Java, like ssh, takes the home folder from the user's account, whatever `HOME` says. */
export function homesOf(env: Env): string[] {
  try {
    return [...new Set([homeOf(env), userInfo().homedir])];
  } catch {
    return [homeOf(env)]; // The user has no account, as in some containers.
  }
}

const configHomeOf = (env: Env) => env.XDG_CONFIG_HOME ?? join(homeOf(env), '.config');
const cargoHomeOf = (env: Env) => env.CARGO_HOME ?? join(homeOf(env), '.cargo');

/** Where each package manager looks for the user's configuration. The first that exists counts. */
export function packageConfigPaths(env: Env) {
  const [home, config] = [homeOf(env), configHomeOf(env)];
  const given = (...paths: (string | undefined)[]) => paths.flatMap((path) => path ?? []);
  return {
    npm: given(env.npm_config_userconfig, env.NPM_CONFIG_USERCONFIG, join(home, '.npmrc')),
    pip: given(env.PIP_CONFIG_FILE, join(config, 'pip/pip.conf'), join(home, '.pip/pip.conf')),
    cargo: [join(cargoHomeOf(env), 'config'), join(cargoHomeOf(env), 'config.toml')],
    go: given(env.GOENV, join(config, 'go/env')),
  };
}

/** The agents' logins and the usual stores of keys and tokens, wherever `env` puts them. */
export const credentialPaths = (env: Env): string[] => [
  ...new Set(homesOf(env).flatMap((HOME) => credentialsFor({ ...env, HOME }))),
];

function credentialsFor(env: Env): string[] {
  const inHome = (name: string) => join(homeOf(env), name);
  const inConfig = (name: string) => join(configHomeOf(env), name);
  const configs = [
    ...Object.values(packageConfigPaths(env)).flat(),
    ...['.yarnrc.yml', '.m2/settings.xml', '.gradle/gradle.properties'].map(inHome),
    inConfig('pnpm/rc'),
  ];
  return [
    ...IN_HOME.map(inHome),
    join(env.GEMINI_CLI_HOME ?? '', '.gemini'),
    ...IN_CONFIG.map(inConfig),
    ...['credentials', 'credentials.toml'].map((name) => join(cargoHomeOf(env), name)),
    ...NAMED_BY.flatMap((name) => env[name]?.split(':') ?? []),
    // Cargo and others stop at a configuration that they cannot read.
    ...configs.filter(mayHoldSecret),
  ].filter((path) => isAbsolute(path));
}

function mayHoldSecret(file: string): boolean {
  try {
    const text = readFileSync(file, 'utf8');
    return withoutLogins(text) !== text || text.split(/[^\w-]+/).some(isSecretName);
  } catch {
    return true;
  }
}

/** Takes `user:password@` out of every URL in `text`. */
export const withoutLogins = (text: string): string => text.replace(/:\/\/[^\s/]+@/g, '://');

/** The names in `env` that a command must not see. */
export function secretVariables(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    isSecretName(name) || PRIVATE_VARIABLE.test(name) || withoutLogins(value) !== value ? name : [],
  );
}

export function withoutSecretVariables(env: Env): Env {
  const hidden = secretVariables(env);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !hidden.includes(name)));
}
