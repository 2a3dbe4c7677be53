import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { delimiter, dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { isInside, shellQuote } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import { ENV_FILE_GLOBS } from '@citadel/secrets';
import type { ReadRules } from '../../sandbox/file-rules';
import type { Policy } from '../../sandbox/judge';
import { foldersDownTo, isInsideAny, realPath } from '../../sandbox/paths';
import { openScratch, type Scratch } from '../../sandbox/scratch';
import type { Env } from '../../settings';
import type { BuiltInHost } from '../agent';
import { follow, scriptOf, type RunCommands } from '../run-commands';
import { runCodex, SYSTEM_PATH, type Installation } from './installation';
import type { Abilities } from './tools';

/** What the shell sees. Every path is real. */
interface View {
  roots: string[];
  closed: string[];
}

/** What Codex's `minimal` opens on Linux, beside /etc. */
const PROGRAM_DIRS = ['/usr', '/nix/store'];
/** It opens these too. They may hold a service's token or, as in a container, another project. */
const NO_PROGRAMS = ['/etc', '/usr/etc', '/usr/src', '/usr/local/etc', '/usr/local/src'];

/** For `find`. Git's objects hold every secrets file that was ever committed. */
const SECRETS = [
  ...ENV_FILE_GLOBS.flatMap((name) => ['-iname', name, '-o']),
  ...['-path', '*/.git/objects', '-o', '-path', '*/.git/modules'],
];

const literal = (path: string) => path.replace(/[*?[\]{}\\]/g, '[$&]');

/** All of `dir` but the way to a root. */
function allButRoots(dir: string, roots: string[]): string[] {
  if (isInsideAny(roots, dir)) return [];
  if (!roots.some((root) => isInside(dir, root))) return [dir];
  return readdirSync(dir).flatMap((name) => allButRoots(join(dir, name), roots));
}

/** Given a pattern, Codex closes each file by itself, and fails at a virtual environment named `.env`. */
async function secretsIn(root: string, signal: AbortSignal): Promise<string[]> {
  const args = [
    root,
    '-mindepth',
    '1',
    '(',
    ...SECRETS,
    ')',
    '-prune',
    '!',
    '-type',
    'l',
    '-print0',
  ];
  const options = { env: { PATH: SYSTEM_PATH, LC_ALL: 'C' }, maxBuffer: Infinity, signal };
  const { stdout } = await promisify(execFile)('find', args, options).catch((error: unknown) => {
    const { code, stdout, stderr } = error as { code: unknown; stdout: string; stderr: string };
    const complaints = code === 1 ? stderr.trim().split('\n') : [''];
    // A folder that it cannot list, or that has gone, is of no use to the shell either.
    if (complaints.every((line) => /(Permission denied|No such file or directory)$/.test(line)))
      return { stdout };
    throw error;
  });
  return stdout.split('\0').filter(Boolean);
}

async function viewFor({ roots: all, denied }: ReadRules, signal: AbortSignal): Promise<View> {
  const roots = all.filter((root) => !isInsideAny(denied, root));
  const secrets = (await Promise.all(roots.map((root) => secretsIn(root, signal)))).flat();
  return { roots, closed: [...denied, ...secrets] };
}

/** Not as configuration, where Codex would take a folder with brackets in its name for a pattern. */
function profileFor(view: View, codex: Installation, home: string) {
  const existing = (paths: string[]) => [...new Set(paths)].filter((path) => existsSync(path));
  const open = existing([dirname(codex.binary), codex.toolsDir, home, ...view.roots]);
  const system = process.platform === 'linux' ? NO_PROGRAMS.map(realPath) : [];
  const closed = existing([
    ...view.closed.filter((path) => isInsideAny([...open, ...PROGRAM_DIRS], path)),
    ...system.flatMap((dir) => allButRoots(dir, open)),
  ]);
  // Codex fails to close what lies in a closed folder.
  const outermost = closed.filter(
    (path) => !foldersDownTo(dirname(path)).some((dir) => closed.includes(dir)),
  );
  const entries = [
    { access: 'read', path: { type: 'special', value: { kind: 'minimal' } } },
    ...open.map((path) => ({ access: 'read', path: { type: 'path', path } })),
    ...outermost.map((path) => ({ access: 'deny', path: { type: 'path', path } })),
  ];
  return { type: 'managed', network: 'restricted', file_system: { type: 'restricted', entries } };
}

/**
 * How Codex runs Bash under a permission profile that has no network, and reads only the roots and
 * the system's programs. Its home is not the usual one, which the profile may have to close.
 */
async function bashUnder(view: View, codex: Installation, { dir }: Scratch) {
  const [CODEX_HOME, TMPDIR] = [join(dir, 'codex'), join(dir, 'codex-tmp')];
  const HOME = join(CODEX_HOME, 'empty');
  for (const folder of [HOME, TMPDIR]) await mkdir(folder, { recursive: true });
  const state = JSON.stringify({
    permissionProfile: profileFor(view, codex, HOME),
    sandboxCwd: pathToFileURL(HOME).href,
  });
  const PATH = [codex.toolsDir, SYSTEM_PATH].join(delimiter);
  return {
    command: codex.binary,
    args: ['sandbox', '--sandbox-state-json', state, '--', 'bash'],
    env: { PATH, HOME, CODEX_HOME, TMPDIR, LANG: 'C.UTF-8' },
    cwd: HOME,
  };
}

/**
 * Debian links awk by way of /etc. A search that meets a closed file would end as a failure. And
 * git would blame the repository for its closed objects.
 */
function setUpFor(cwd: string, { closed }: View): string {
  const skipped = closed
    .filter((path) => isInside(cwd, path))
    .map((path) => shellQuote(`--glob=!/${literal(relative(cwd, path))}`));
  return `cd ${shellQuote(cwd)} || exit
awk() { ${shellQuote(realPath('/usr/bin/awk'))} "$@"; }
rg() { [ "$PWD" != ${shellQuote(cwd)} ] || set -- ${skipped.join(' ')} "$@"; command rg "$@"; }
git() { echo "You cannot use git. Read the files, and list them with rg --files." >&2; return 126; }`;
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
      const cwd = realPath(policy.cwd);
      const view = await viewFor(policy.read, watch.signal);
      const bash = await bashUnder(view, installation, await openScratch(cwd, host.env));
      const start = (args: string[]) => {
        const child = host.spawnUnconfined({ ...bash, args: [...bash.args, ...args] });
        child.stderr.on('data', (complaint: Buffer) => watch.onOutput(complaint.toString()));
        return child;
      };
      return follow(start, `${setUpFor(cwd, view)}\n${scriptOf(command)}`, watch);
    },
  };
}

/** Finds out by running it, since a container can block a sandbox that is installed. */
export async function tryReadingShell(codex: Installation, env: Env): Promise<void> {
  const scratch = await openScratch(codex.emptyDir, env);
  const bash = await bashUnder({ roots: [], closed: [] }, codex, scratch);
  await runCodex({ ...codex, env: bash.env }, [...bash.args, '-c', 'true']).catch(
    (error: unknown) => {
      throw new Error(`Codex's sandbox does not start: ${messageOf(error)}`);
    },
  );
}
