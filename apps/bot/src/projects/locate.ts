import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { isInside } from '@citadel/paths';
import type { ProjectEntry } from '@citadel/registry';
import { expandTilde } from '../home/home';
import { Refusal } from '../refusal';

export type Location = Pick<ProjectEntry, 'name' | 'dir' | 'stateDir'>;

/** `--project` and `--state-dir`. */
export interface ProjectOptions {
  project?: string[];
  stateDir?: string;
}

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();

/** A relative `stateDir` starts at the project. */
export function locate(folder: string, stateDir = 'state'): Location {
  // An unset shell variable, which must not stand for the current folder.
  if (!folder) throw new Refusal("The project's path is empty. Give the path of your project.");
  const given = resolve(expandTilde(folder));
  if (!isFolder(given)) {
    throw new Refusal(`There is no folder ${given}. Give the path of your project.`);
  }
  const dir = realpathSync(given);
  // A service starts there, and must not serve it once its last project has been removed.
  if (dir === '/') throw new Refusal('/ is no project. Add one with: citadel project add <dir>');
  const state = resolve(dir, expandTilde(stateDir));
  if (isInside(state, dir)) {
    throw new Refusal(`--state-dir must be a folder of its own, but ${state} holds the project.`);
  }
  if (state === join(dir, 'config')) {
    throw new Refusal(`--state-dir must be a folder of its own, but ${state} is for the config.`);
  }
  return { name: basename(dir), dir, stateDir: existsSync(state) ? realpathSync(state) : state };
}

/** By folder, which need not exist any more, or else by name. */
export function findProject(
  known: readonly ProjectEntry[],
  text: string,
): ProjectEntry | undefined {
  const path = resolve(expandTilde(text));
  const folder = existsSync(path) ? realpathSync(path) : path;
  return (
    known.find(({ dir }) => text && dir === folder) ??
    known.find(({ name }) => name.toLowerCase() === text.toLowerCase())
  );
}

/** The folders or registered names given, else the registered projects, else the current folder. */
export function chooseProjects(known: readonly ProjectEntry[], given: ProjectOptions): Location[] {
  const registered = known.filter((entry) => entry.registered);
  const folders = given.project ?? (registered.length ? registered.map(({ dir }) => dir) : ['.']);
  const chosen = new Map<string, Location>();
  for (const folder of folders) {
    if (!given.project && !existsSync(folder)) {
      throw new Refusal(
        `${folder} is gone. Bring it back, or run: citadel project remove ${basename(folder)}`,
      );
    }
    const named = isFolder(expandTilde(folder)) ? undefined : findProject(registered, folder);
    const { dir } = locate(named?.dir ?? folder);
    const remembered = known.find((entry) => entry.dir === dir)?.stateDir;
    chosen.set(dir, locate(dir, given.stateDir ?? remembered));
  }
  return distinct([...chosen.values()]);
}

export function distinct<L extends Location>(locations: L[]): L[] {
  for (const [index, a] of locations.entries()) {
    for (const b of locations.slice(index + 1)) {
      if (a.name.toLowerCase() === b.name.toLowerCase()) {
        throw new Refusal(`${a.dir} and ${b.dir} would both be called "${a.name}". Rename one.`);
      }
      if (a.stateDir === b.stateDir) {
        throw new Refusal(
          `${a.name} and ${b.name} cannot share ${a.stateDir}. Give --state-dir a relative path.`,
        );
      }
    }
  }
  return locations;
}

const OTHER_FOLDER = 'Name another folder, such as: --state-dir .citadel';

/** Refuses a state folder that is a file, or holds files of the project's own. */
export async function checkStateDir({ stateDir }: Location): Promise<void> {
  if (!existsSync(stateDir)) return;
  if (!isFolder(stateDir)) {
    throw new Refusal(
      `${stateDir} is a file, so Citadel cannot keep its state there. ${OTHER_FOLDER}`,
    );
  }
  const tracked = await promisify(execFile)('git', ['-c', 'core.fsmonitor=false', 'ls-files'], {
    cwd: stateDir,
    maxBuffer: Infinity,
  }).then(
    ({ stdout }) => stdout.split('\n')[0],
    // Outside a repository nothing is tracked.
    () => undefined,
  );
  if (!tracked) return;
  throw new Refusal(
    `The project already tracks ${stateDir} in git (${tracked}), so Citadel cannot keep its ` +
      `state there. ${OTHER_FOLDER}`,
  );
}

/** Makes the state folder, which keeps itself out of git. */
export function makeStateDir(location: Location): void {
  mkdirSync(location.stateDir, { recursive: true, mode: 0o700 });
  keepOutOfGit(location);
}

/** A state folder that was deleted comes back with the next write, and is then bare. */
export function keepOutOfGit({ stateDir }: Location): void {
  const ignore = join(stateDir, '.gitignore');
  if (statSync(ignore, { throwIfNoEntry: false })?.size || !existsSync(stateDir)) return;
  writeFileSync(ignore, '*\n', { mode: 0o600 });
}
