import { existsSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Folder } from './folder';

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

/** Changes when the owner adds a package to the environment that is lent, or removes one. */
export function venvStamp(projectDir: string): number[] {
  const name = venvIn(projectDir);
  const pythons = name ? new Folder(join(projectDir, name, 'lib')).children() : [];
  return pythons.flatMap((python) => python.children()).map(({ dir }) => statSync(dir).mtimeMs);
}
