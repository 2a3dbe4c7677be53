import { join } from 'node:path';
import { isInside, searchPathOutside } from '@citadel/paths';
import type { Env, WorkerSettings } from '../settings';
import { readRulesOf, type ReadRules, type WriteRules } from './file-rules';
import { isInsideAny, realPath } from './paths';
import { ownersPnpmPackages } from './pnpm';
import { readRegistries, type Registries } from './registries';
import { findRepository } from './repository';
import { openScratch, socketDirOf, type Scratch } from './scratch';

/** All that a writer can reach. Its file tools, its Bash and `execConfined` share this one. */
export interface Boundary {
  cwd: string;
  read: ReadRules;
  write: WriteRules;
  hosts: string[];
  localPorts: number[];
  isWorkCopy: boolean;
  gitDir: string | undefined;
  scratch: Scratch;
  registries: Registries;
  /** For its commands alone. */
  pathFirst: string[];
  /** For the programs that run outside the sandbox, and set it up. */
  outerEnv: Env & { TMPDIR: string };
}

/** What a shell, git or an agent would run or obey when the owner opens the folder. */
const START_UP_FILES = [
  ...['.bash_profile', '.bashrc', '.profile', '.zprofile', '.zshrc', '.ripgreprc'],
  ...['.gitconfig', '.gitmodules', '.claude', '.mcp.json', '.codex', '.gemini'],
];
const EDITOR_DIRS = ['.idea', '.vscode'];

export async function boundaryOf(settings: WorkerSettings, env: Env): Promise<Boundary> {
  const cwd = realPath(settings.cwd);
  const { denyWrite = [], denyRead = [], allowedHosts = [] } = settings.confinement ?? {};
  const { localPorts = [], workCopy: isWorkCopy = false } = settings.confinement ?? {};
  const outerEnv = { ...env, PATH: trustedSearchPath(settings, env), TMPDIR: socketDirOf(env) };
  const [repository, scratch, registries] = await Promise.all([
    findRepository(cwd, outerEnv),
    openScratch(cwd, env),
    readRegistries(env),
  ]);
  const read = readRulesOf(settings, env);
  const readDirs = read.roots.filter((dir) => !isInside(cwd, dir));
  const closed = [...[...denyWrite, ...denyRead].map(realPath), ...readDirs];
  const deniedParents = closed.filter((path) => isInside(path, cwd));
  const startUp = isWorkCopy ? START_UP_FILES : [...START_UP_FILES, ...EDITOR_DIRS];
  const copiedDirs =
    isWorkCopy && process.platform === 'linux' && repository ? [repository.gitDir] : [];
  const denied = [
    ...closed.filter((path) => !deniedParents.includes(path)),
    ...startUp.map((name) => realPath(join(cwd, name))),
    ...ownersPnpmPackages(cwd, [cwd, scratch.dir]),
    ...(repository?.protectedPaths ?? []).filter(
      (path) => !isInside(path, cwd) && !isInsideAny(copiedDirs, path),
    ),
    // In a repository that it made itself, a worker would control the hooks and the configuration.
    ...[join(cwd, '.git')].filter((path) => realPath(path) !== repository?.gitDir),
  ];
  const gitDir =
    repository && !isInsideAny(denied, repository.gitDir) ? repository.gitDir : undefined;
  return {
    cwd,
    read,
    localPorts,
    isWorkCopy,
    gitDir,
    scratch,
    registries,
    pathFirst: settings.pathFirst ?? [],
    outerEnv,
    write: { roots: [cwd, scratch.tmp, scratch.cache], deniedParents, denied },
    hosts: [...allowedHosts.map((host) => host.toLowerCase()), ...registries.hosts],
  };
}

/** The boundary as the sandbox takes it. */
export function mountsOf({ read, write, gitDir }: Boundary) {
  return {
    allowWrite:
      gitDir && !isInsideAny(write.roots, gitDir) ? [...write.roots, gitDir] : write.roots,
    denyWrite: write.denied,
    denyRead: read.denied,
  };
}

/**
 * With `.venv/bin` on `PATH`, a worker could otherwise supply the next `bwrap` or `git`. What is
 * closed to a work copy includes its project, in which other workers write.
 */
export function trustedSearchPath(
  { cwd, confinement }: Pick<WorkerSettings, 'cwd' | 'confinement'>,
  { PATH }: Env,
): string | undefined {
  const closed = (confinement?.workCopy && confinement.denyWrite) || [];
  return PATH && searchPathOutside([cwd, ...closed], PATH);
}
