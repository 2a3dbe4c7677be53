import { join } from 'node:path';
import { shellQuote } from '@citadel/paths';
import type { Env } from '../settings';
import type { Boundary } from './boundary';
import { writeScratchFile } from './scratch';

/** Holds the runner's `commandPath`. */
export const COMMAND_PATH = 'CITADEL_COMMAND_PATH';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** The owner's keys are out of reach, so a commit that git tried to sign would fail. */
const NO_SIGNING = `for setting in commit.gpgSign tag.gpgSign tag.forceSignAnnotated; do
  export "GIT_CONFIG_KEY_\${GIT_CONFIG_COUNT:-0}=$setting" "GIT_CONFIG_VALUE_\${GIT_CONFIG_COUNT:-0}=false"
  export GIT_CONFIG_COUNT=$((\${GIT_CONFIG_COUNT:-0} + 1))
done
unset setting`;

/**
 * Writes the script that a shell reads before each command, and gives its path. In the sandbox it
 * points package managers at caches of their own and at configuration that holds no token.
 */
export async function writeShellSetup(boundary: Boundary, env: Env): Promise<string> {
  const { dir, tmp, cache, cacheAlias } = boundary.scratch;
  const { configs, hosts, variables } = boundary.registries;
  const copyOf = (name: keyof typeof configs) => writeScratchFile(join(dir, name), configs[name]);
  const npmrc = await copyOf('npm');
  // Only the proxy leads out of the sandbox, also to a registry on this machine or its network.
  const direct = LOOPBACK.filter((name) => !hosts.some((host) => host.startsWith(`${name}:`)));
  // On Linux the owner's cache folder is there to be used, and local ports need no proxy.
  const onMacOs = { XDG_CACHE_HOME: cache, NO_PROXY: direct.join(), no_proxy: direct.join() };
  const sandboxed = {
    ...variables,
    SANDBOX_CACHE: cache,
    npm_config_userconfig: npmrc,
    NPM_CONFIG_USERCONFIG: npmrc,
    npm_config_cache: join(cache, 'npm'),
    NPM_CONFIG_CACHE: join(cache, 'npm'),
    YARN_GLOBAL_FOLDER: join(cache, 'yarn'),
    BUN_INSTALL_CACHE_DIR: join(cache, 'bun'),
    // For pnpm's store, and for its locks.
    PNPM_HOME: join(cache, 'pnpm-home'),
    XDG_RUNTIME_DIR: tmp,
    PIP_CONFIG_FILE: await copyOf('pip'),
    PIP_CACHE_DIR: join(cache, 'pip'),
    GOENV: await copyOf('go'),
    GOPATH: join(cache, 'go'),
    GOMODCACHE: join(cache, 'gomod'),
    CARGO_HOME: join(cache, 'cargo'),
    TMPDIR: tmp,
    // Python would leave a __pycache__ in each new folder, to be committed with the work.
    PYTHONDONTWRITEBYTECODE: '1',
    // Chromium cannot start a sandbox of its own within this one.
    PUPPETEER_DANGEROUS_NO_SANDBOX: 'true',
    ...(process.platform === 'darwin' && onMacOs),
  };
  const path = env[COMMAND_PATH] ?? env.PATH;
  const script = [
    ...(path ? [`export PATH=${shellQuote(path)}`] : []),
    ...boundary.pathFirst.toReversed().map((dir) => `export PATH=${shellQuote(dir)}:"$PATH"`),
    // Nobody is at a keyboard, so no test runner may wait in watch mode.
    'export CI=true',
    // With that, these two would refuse to add a new dependency to the lockfile.
    'export YARN_ENABLE_IMMUTABLE_INSTALLS=false pnpm_config_frozen_lockfile=false',
    'unset ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS CLAUDE_CODE_OAUTH_TOKEN',
    'unset OPENAI_API_KEY CODEX_API_KEY GEMINI_API_KEY GOOGLE_API_KEY',
    'if [ -n "${SANDBOX_RUNTIME-}" ]; then',
    ...Object.entries(sandboxed)
      .filter(([name]) => /^\w+$/.test(name))
      .map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    // Yarn 2 and later ignore the usual variables, and only the proxy leads out.
    'export YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTPS_PROXY"',
    pythonSetup(boundary.cwd),
    NO_SIGNING,
    // Go makes its cache read-only, which would keep it from being cleared away.
    'export GOFLAGS="-modcacherw ${GOFLAGS-}"',
    // Cargo compiles a crate again if its sources have moved, as they would from copy to copy.
    `alias=${shellQuote(cacheAlias)}`,
    'if [ "$alias" -ef "$SANDBOX_CACHE" ]; then CARGO_HOME="$alias/cargo"; fi; unset alias',
    // Cargo has no variable for its configuration alone. Only the sandbox writes in the cache.
    'if [ ! -L "$CARGO_HOME/config.toml" ]; then',
    `mkdir -p "$CARGO_HOME" && ln -sf ${shellQuote(await copyOf('cargo'))} "$CARGO_HOME/config.toml"`,
    'fi',
    'fi',
  ];
  return writeScratchFile(join(dir, 'setup.sh'), script.join('\n') + '\n');
}

/**
 * Activates the folder's virtual environment. Any other, such as one that a link leads to, may
 * have the project installed from another checkout, and tests would then judge that one's code.
 */
const pythonSetup = (cwd: string) => `here=${shellQuote(cwd)} own=
for venv in "$here/venv" "$here/.venv"; do
  if [ -f "$venv/pyvenv.cfg" ]; then PATH="$venv/bin:$PATH"; [ -L "$venv" ] || own=1; fi
done
if [ -z "$own" ] && { [ -f "$here/pyproject.toml" ] || [ -f "$here/setup.py" ]; }; then
  export PYTHONPATH="$here\${PYTHONPATH:+:$PYTHONPATH}"
  [ -f "$here/src/__init__.py" ] || PYTHONPATH="$here/src:$PYTHONPATH"
fi
unset here own venv`;
