import { existsSync, readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { delimiter, dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isInside, shellQuote } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import { ENV_FILE_GLOBS } from '@citadel/secrets';
import type { ReadRules } from '../../sandbox/file-rules';
import type { Policy } from '../../sandbox/judge';
import { isInsideAny, realPath } from '../../sandbox/paths';
import { openScratch, type Scratch } from '../../sandbox/scratch';
import type { Env } from '../../settings';
import type { BuiltInHost } from '../agent';
import { follow, scriptOf, type RunCommands } from '../run-commands';
import { runCodex, type Installation } from './installation';
import type { Abilities } from './tools';

type Rules = Pick<ReadRules, 'roots' | 'denied'>;

/** What Codex's `minimal` opens on Linux, beside /etc. */
const PROGRAM_DIRS = ['/usr', '/nix/store'];

const literal = (path: string) => path.replace(/[*?[\]{}\\]/g, '[$&]');
const inAnyCase = (glob: string) => glob.replace(/[a-z]/g, (one) => `[${one}${one.toUpperCase()}]`);

/** All of `dir` but the way to a root. */
function allButRoots(dir: string, roots: string[]): string[] {
  if (isInsideAny(roots, dir)) return [];
  if (!roots.some((root) => isInside(dir, root))) return [dir];
  return readdirSync(dir).flatMap((name) => allButRoots(join(dir, name), roots));
}

/** Not as configuration, where Codex would take a folder with brackets in its name for a pattern. */
function profileFor({ roots, denied }: Rules, codex: Installation, home: string) {
  const open = [dirname(codex.binary), codex.toolsDir, home, ...roots].filter((path) =>
    existsSync(path),
  );
  const closed = [
    ...denied.filter((path) => isInsideAny([...open, ...PROGRAM_DIRS], path) && existsSync(path)),
    // It may hold a registry's token, or a service's.
    ...(process.platform === 'linux' ? allButRoots('/etc', roots) : []),
  ];
  const secrets = roots
    .flatMap((root) => ENV_FILE_GLOBS.map((name) => `${literal(root)}/**/${inAnyCase(name)}`))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  const entries = [
    { access: 'read', path: { type: 'special', value: { kind: 'minimal' } } },
    ...open.map((path) => ({ access: 'read', path: { type: 'path', path } })),
    ...closed.map((path) => ({ access: 'deny', path: { type: 'path', path } })),
    ...secrets.map((pattern) => ({ access: 'deny', path: { type: 'glob_pattern', pattern } })),
  ];
  return { type: 'managed', network: 'restricted', file_system: { type: 'restricted', entries } };
}

/**
 * How Codex runs Bash under a permission profile that has no network, and reads only the roots and
 * the system's programs. Its home is not the usual one, which the profile may have to close.
 */
async function bashUnder(rules: Rules, codex: Installation, { dir }: Scratch) {
  const [CODEX_HOME, TMPDIR] = [join(dir, 'codex'), join(dir, 'codex-tmp')];
  const HOME = join(CODEX_HOME, 'empty');
  for (const folder of [HOME, TMPDIR]) await mkdir(folder, { recursive: true });
  const roots = rules.roots.filter((root) => !isInsideAny(rules.denied, root));
  const state = JSON.stringify({
    permissionProfile: profileFor({ ...rules, roots }, codex, HOME),
    sandboxCwd: pathToFileURL(HOME).href,
  });
  const PATH = [codex.toolsDir, '/usr/local/bin', '/usr/bin', '/bin'].join(delimiter);
  return {
    command: codex.binary,
    args: ['sandbox', '--sandbox-state-json', state, '--', 'bash'],
    env: { PATH, HOME, CODEX_HOME, TMPDIR, LANG: 'C.UTF-8' },
    cwd: HOME,
  };
}

/** Debian links awk by way of /etc. And a search that meets a closed folder would end as a failure. */
function setUpFor({ cwd: given, read }: Policy): string {
  const cwd = realPath(given);
  const skipped = read.denied
    .filter((path) => isInside(cwd, path))
    .map((path) => shellQuote(`--glob=!/${literal(relative(cwd, path))}`));
  return `cd ${shellQuote(cwd)} || exit
awk() { ${shellQuote(realPath('/usr/bin/awk'))} "$@"; }
rg() { [ "$PWD" != ${shellQuote(cwd)} ] || set -- ${skipped.join(' ')} "$@"; command rg "$@"; }`;
}

interface Parts {
  host: Pick<BuiltInHost, 'env' | 'spawnUnconfined'>;
  policy: Policy;
  abilities: Abilities;
  installation: Installation;
}

/** The shell of a worker that may not run commands. What it does can only be reading. */
export function readingShell(parts: Parts): Pick<RunCommands, 'permit' | 'run'> {
  const { host, policy, abilities, installation } = parts;
  return {
    permit: () =>
      abilities.shell === 'none'
        ? Promise.reject(new Error('You cannot run commands.'))
        : Promise.resolve(),
    async run(command, watch) {
      const scratch = await openScratch(realPath(policy.cwd), host.env);
      const bash = await bashUnder(policy.read, installation, scratch);
      const start = (args: string[]) => {
        const child = host.spawnUnconfined({ ...bash, args: [...bash.args, ...args] });
        child.stderr.on('data', (complaint: Buffer) => watch.onOutput(complaint.toString()));
        return child;
      };
      return follow(start, `${setUpFor(policy)}\n${scriptOf(command)}`, watch);
    },
  };
}

/** Finds out by running it, since a container can block a sandbox that is installed. */
export async function tryReadingShell(codex: Installation, env: Env): Promise<void> {
  const scratch = await openScratch(codex.emptyDir, env);
  const bash = await bashUnder({ roots: [], denied: [] }, codex, scratch);
  await runCodex({ ...codex, env: bash.env }, [...bash.args, '-c', 'true']).catch(
    (error: unknown) => {
      throw new Error(`Codex's sandbox does not start: ${messageOf(error)}`);
    },
  );
}
