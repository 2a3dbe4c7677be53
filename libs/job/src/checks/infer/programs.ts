import { join } from 'node:path';
import type { UnmetPin } from '@citadel/spec-store';
import { fits, type Pin, pinsAt } from './pins';
import { folderEnteredBy, inFolder } from '../../in-folder';
import { venvBin, venvStamp } from '../venv';

/** The folders in which commands run, from the project's. */
export const foldersOf = (commands: string[]): string[] => [
  ...new Set(commands.map(folderEnteredBy)),
];

/**
 * What comes first on `PATH` for work in some folders of a copy at `cwd`: their virtual
 * environments and pinned toolchains. Where they differ, the first folder wins.
 */
export function pathFirstFor(
  { projectDir, cwd }: { projectDir: string; cwd: string },
  folders: string[],
): string[] {
  // The sandbox activates the environment of the project's own folder.
  const venvs = folders
    .filter((dir) => dir !== '')
    .flatMap((dir) => venvBin(join(cwd, dir)) ?? venvBin(join(projectDir, dir)) ?? []);
  const pinned = folders.flatMap((dir) => pinsAt(join(cwd, dir)).flatMap(({ bin }) => bin ?? []));
  return [...new Set([...venvs, ...pinned])];
}

/** Changes when the owner installs a Python package or a pinned toolchain that `commands` use. */
export function programsStamp(projectDir: string, commands: string[]): unknown {
  const dirs = foldersOf(['', ...commands]).map((dir) => join(projectDir, dir));
  return dirs.map((dir) => [venvStamp(dir), pinsAt(dir).map(({ bin }) => bin)]);
}

/**
 * The pins that `commands` run without. `outputOf` runs a command in the sandbox, since what answers
 * to a tool's name may be a version manager's code, or the project's.
 */
export async function unmetPins(
  cwd: string,
  commands: string[],
  outputOf: (command: string) => Promise<string | undefined>,
): Promise<UnmetPin[] | undefined> {
  // uv fetches the pinned Python itself.
  const isFetched = (pin: Pin) =>
    pin.tool === 'Python' && commands.some((command) => /\buv run /.test(command));
  const open = new Map<string, Pin & { dir: string }>();
  for (const dir of foldersOf(commands)) {
    for (const pin of pinsAt(join(cwd, dir))) {
      if (!pin.bin && !isFetched(pin)) open.set(`${pin.tool} ${pin.file}`, { ...pin, dir });
    }
  }
  const unmet: UnmetPin[] = [];
  for (const { tool, file, version: wanted, probe, dir } of open.values()) {
    const output = await outputOf(inFolder(dir, probe));
    const used = /^(?:\w+ |v)(\d+\.\d+\.\d+)/m.exec(output ?? '')?.[1];
    if (output !== undefined && !(used && fits(wanted, used)))
      unmet.push({ tool, file, wanted, used });
  }
  return unmet.length > 0 ? unmet : undefined;
}
