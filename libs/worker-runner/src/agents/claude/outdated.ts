import { statSync, type Stats } from 'node:fs';
import { join } from 'node:path';

const INSTRUCTIONS = ['CLAUDE.md', '.claude/CLAUDE.md'];

/**
 * Claude Code reads its instructions once, and its sandbox stays broken once the temporary folder
 * has been cleaned. Gives a test of whether either has changed since now.
 */
export function watchForChanges(cwd: string, temporaryFile: string | undefined): () => boolean {
  const stamp = () =>
    JSON.stringify([
      INSTRUCTIONS.map((file) => statsOf(join(cwd, file))?.mtimeMs),
      temporaryFile && statsOf(temporaryFile)?.isFile(),
    ]);
  const atStart = stamp();
  return () => stamp() !== atStart;
}

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // What cannot be looked at cannot be used either.
  }
}
