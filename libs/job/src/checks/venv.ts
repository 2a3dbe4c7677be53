import { existsSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

export const VENVS = ['.venv', 'venv'];

const venvIn = (dir: string) => VENVS.find((name) => existsSync(join(dir, name, 'pyvenv.cfg')));

/**
 * Python's packages are installed by hand, into a folder that git ignores. Where setup has made
 * none, the copy at `cwd` gets a link to the owner's, which its commands can only read.
 */
export function lendVenv(projectDir: string, cwd: string): void {
  if (VENVS.some((name) => lstatSync(join(cwd, name), { throwIfNoEntry: false }))) return;
  const name = venvIn(projectDir);
  if (name) symlinkSync(join(projectDir, name), join(cwd, name));
}

/** The programs of the virtual environment in a folder, if it has one. */
export function venvBin(dir: string): string | undefined {
  const name = venvIn(dir);
  return name && join(dir, name, 'bin');
}

/** Changes when the owner adds a package to the environment in a folder, or removes one. */
export function venvStamp(dir: string): number[] {
  const name = venvIn(dir);
  const pythons = name ? foldersIn(join(dir, name, 'lib')) : [];
  return pythons.flatMap(foldersIn).map((packages) => statSync(packages).mtimeMs);
}

function foldersIn(dir: string): string[] {
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(dir, name));
}
