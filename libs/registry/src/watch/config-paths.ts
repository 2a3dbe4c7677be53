import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { leavesSkills, ROLES_FILE, SKILLS_DIR, WORKERS_FILE } from '../files/config-files';

/** The paths to watch in a config folder. The project's own files there are left out. */
export function configPaths(dir: string): string[] {
  return [WORKERS_FILE, ROLES_FILE, ...skillPaths(dir, SKILLS_DIR)].map((name) => join(dir, name));
}

function skillPaths(dir: string, folder: string): string[] {
  let entries;
  try {
    entries = readdirSync(join(dir, folder), { withFileTypes: true });
  } catch {
    // It is missing, or the next reload says what is wrong with it.
    return [folder];
  }
  const inside = entries.flatMap((entry) => {
    const name = join(folder, entry.name);
    if (entry.isDirectory()) return skillPaths(dir, name);
    return entry.isSymbolicLink() && leadsOut(dir, name) ? [] : [name];
  });
  return [folder, ...inside];
}

function leadsOut(dir: string, name: string): boolean {
  try {
    return leavesSkills(dir, name);
  } catch {
    // Left to the watcher, which reports what is wrong with the link.
    return false;
  }
}
