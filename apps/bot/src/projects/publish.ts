import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Project } from './project';

/** Writes a file of the state folder that the dashboard reads, unless it says the same already. */
export function publish({ backup, stateDir }: Project, name: string, content: object): void {
  const file = join(stateDir, name);
  const text = `${JSON.stringify({ version: 1, ...content }, null, 2)}\n`;
  if (existsSync(file) && readFileSync(file, 'utf8') === text) return;
  backup.restoreIfLost();
  writeFileAtomic.sync(file, text, { mode: 0o600, fsync: false });
}
