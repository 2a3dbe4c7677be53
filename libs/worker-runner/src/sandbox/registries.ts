import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isSecretName } from '@citadel/secrets';
import type { Env } from '../settings';
import { homeOf, packageConfigPaths, withoutLogins } from './credentials';

/** The machine's package registries, with every token and password left out. */
export interface Registries {
  /** Each with its port, where the configuration names one. */
  hosts: string[];
  /** The text of the user's configuration file for each package manager. */
  configs: Record<'npm' | 'pip' | 'cargo' | 'go', string>;
  variables: Record<string, string>;
}

const DEFAULT_HOSTS = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
  ...['pypi.org', 'files.pythonhosted.org'],
  ...['index.crates.io', 'static.crates.io', 'proxy.golang.org', 'sum.golang.org'],
  ...['repo.maven.apache.org', 'repo1.maven.org'],
  ...['plugins.gradle.org', 'plugins-artifacts.gradle.org', 'services.gradle.org'],
];

const NAMES_A_REGISTRY = /(registry|index|index[-_]url|goproxy|gosumdb)\s*$/i;
/** A key and its value, which may go on in indented URLs as pip allows. */
const SETTING = /^[ \t]*([^\s#;=][^=\n]*)=(.*(?:\r?\n[ \t]+https?:.*)*)/gm;
const YARN_REGISTRY = /^\s*npmRegistryServer:.*/gm;

/** A project's own files are not read: a worker could name any host in them. */
export async function readRegistries(env: Env): Promise<Registries> {
  const paths = packageConfigPaths(env);
  const [npm, pip, cargo, go, yarn, ...system] = await Promise.all([
    readFirst(paths.npm),
    readFirst(paths.pip),
    readFirst(paths.cargo),
    readFirst(paths.go),
    readFirst([join(homeOf(env), '.yarnrc.yml')]),
    readFirst([join(dirname(process.execPath), '../etc/npmrc'), '/etc/npmrc']),
    readFirst(['/etc/pip.conf']),
    readFirst(['/etc/xdg/pip/pip.conf']),
  ]);
  const variables = Object.entries(env).flatMap(([name, value = '']) =>
    NAMES_A_REGISTRY.test(name) && /^(npm|pnpm|yarn|corepack|pip|uv|cargo|go)/i.test(name)
      ? [[name, withoutLogins(value)] as const]
      : [],
  );
  const values = [...[npm, pip, cargo, go, ...system].join('\n').matchAll(SETTING)]
    .flatMap(([, key = '', value = '']) => (NAMES_A_REGISTRY.test(key) ? value : []))
    .concat(yarn.match(YARN_REGISTRY) ?? [])
    .concat(variables.map(([, value]) => value));
  return {
    hosts: [...new Set([...DEFAULT_HOSTS, ...values.flatMap(hostsIn)])],
    configs: { npm, pip, cargo, go },
    variables: Object.fromEntries(variables),
  };
}

function hostsIn(value: string): string[] {
  const urls = value.match(/https?:\/\/[^\s"',|]+/g) ?? [];
  return urls.flatMap((url) => (URL.canParse(url) ? new URL(url).host : []));
}

async function readFirst(paths: string[]): Promise<string> {
  for (const path of paths) {
    const text = await readFile(path, 'utf8').catch(() => '');
    if (text) return withoutSecrets(text);
  }
  return '';
}

/** Comments go too, since that is where an old token ends up. */
function withoutSecrets(config: string): string {
  const holdsSecret = (line: string) =>
    /^\s*([#;]|key\s*=)/.test(line) ||
    (line.match(/[\w-]+(?=["']?\s*=)/g) ?? []).some(isSecretName);
  return withoutLogins(config.trim())
    .split('\n')
    .filter((line) => !holdsSecret(line))
    .join('\n');
}
