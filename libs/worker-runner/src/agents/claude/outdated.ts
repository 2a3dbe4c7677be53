import { statSync, type Stats } from 'node:fs';

/** Claude Code's sandbox stays broken once the temporary folder, with this file, has been cleaned. */
export const wasCleanedAway = (temporaryFile: string | undefined): boolean =>
  temporaryFile !== undefined && !statsOf(temporaryFile)?.isFile();

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // What cannot be looked at cannot be used either.
  }
}
