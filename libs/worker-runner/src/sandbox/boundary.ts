import { delimiter, isAbsolute, join } from 'node:path';
import type { Env, WorkerSettings } from '../settings';
import { isInside, readRulesOf, type ReadRules, type WriteRules } from './file-rules';
import { isWithin, realPath } from './paths';
import { readRegistries, type Registries } from './registries';
import { findRepository } from './repository';
import { openScratch, type Scratch } from './scratch';

/** All that a writer can reach. Its file tools, its Bash and `execConfined` share this one. */
export interface Boundary {
  cwd: string;
  read: ReadRules;
  write: WriteRules;
  hosts: string[];
  gitDir: string | undefined;
  scratch: Scratch;
  registries: Registries;
  /** For the programs that run outside the sandbox. */
  outerEnv: Env;
}

/** What a shell, an editor, git or Claude Code would run or obey when the owner opens the folder. */
const START_UP_FILES = [
  ...['.bash_profile', '.bashrc', '.profile', '.zprofile', '.zshrc', '.ripgreprc'],
  ...['.gitconfig', '.gitmodules', '.idea', '.vscode', '.claude', '.mcp.json'],
];

export async function boundaryOf(settings: WorkerSettings, env: Env): Promise<Boundary> {
  const cwd = realPath(settings.cwd);
  const { denyWrite = [], denyRead = [], allowedHosts = [] } = settings.confinement ?? {};
  const outerEnv = withoutProgramsIn(cwd, env);
  const [repository, scratch, registries] = await Promise.all([
    findRepository(cwd, outerEnv),
    openScratch(cwd),
    readRegistries(env),
  ]);
  const read = readRulesOf(settings, env);
  const readDirs = read.roots.filter((dir) => !isWithin(dir, cwd));
  const closed = [...[...denyWrite, ...denyRead].map(realPath), ...readDirs];
  const around = closed.filter((path) => isWithin(cwd, path));
  const denied = [
    ...closed.filter((path) => !around.includes(path)),
    ...START_UP_FILES.map((name) => realPath(join(cwd, name))),
    ...(repository?.controls ?? []).filter((path) => !isWithin(cwd, path)),
    // A repository of the worker's own making would have its hooks and its configuration.
    ...[join(cwd, '.git')].filter((path) => realPath(path) !== repository?.gitDir),
  ];
  const gitDir = repository && !isInside(repository.gitDir, denied) ? repository.gitDir : undefined;
  return {
    ...{ cwd, read, gitDir, scratch, registries, outerEnv },
    write: { roots: [cwd, scratch.tmp, scratch.cache], around, denied },
    hosts: [...allowedHosts.map((host) => host.toLowerCase()), ...registries.hosts],
  };
}

/** The boundary as the sandbox takes it. */
export function mountsOf({ read, write, gitDir }: Boundary) {
  return {
    allowWrite: gitDir && !isInside(gitDir, write.roots) ? [...write.roots, gitDir] : write.roots,
    denyWrite: write.denied,
    denyRead: read.denied,
  };
}

/** With `.venv/bin` on `PATH`, a worker could otherwise supply the next `bwrap` or `git`. */
function withoutProgramsIn(cwd: string, env: Env): Env {
  const isSafe = (dir: string) =>
    isAbsolute(dir) && !isWithin(dir, cwd) && !isWithin(realPath(dir), cwd);
  return { ...env, PATH: env.PATH?.split(delimiter).filter(isSafe).join(delimiter) };
}
