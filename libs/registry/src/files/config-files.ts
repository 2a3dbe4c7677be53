import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '@citadel/paths';
import type { ConfigFiles } from '../config';
import { RegistryError } from '../registry-error';
import { ifPresent, readText } from './read-text';

export const WORKERS_FILE = 'workers_registry.json';
export const ROLES_FILE = 'project_roles.json';
export const SKILLS_DIR = 'skills';

/** All that Citadel owns in a config folder. The rest is the project's. */
export const CONFIG_ENTRIES = [WORKERS_FILE, ROLES_FILE, SKILLS_DIR];

/** Where a path leads, or `undefined` if nothing is there. */
export const realPath = (path: string) => ifPresent(path, () => realpathSync.native(path));

/** Reads a config folder without judging its content. A missing folder has no files. */
export function readConfigFiles(dir: string): ConfigFiles {
  const files: ConfigFiles = {};
  for (const name of [WORKERS_FILE, ROLES_FILE, ...listPrompts(dir, SKILLS_DIR)]) {
    const text = readText(join(dir, name));
    if (text !== undefined) files[name] = text;
  }
  return files;
}

function listPrompts(dir: string, folder: string): string[] {
  const entries = ifPresent(join(dir, folder), (path) =>
    readdirSync(path, { withFileTypes: true }),
  );
  return (entries ?? [])
    .filter((entry) => !entry.name.startsWith('.'))
    .flatMap((entry) => {
      const name = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return listPrompts(dir, name);
      if (!/\.(?:md|txt)$/.test(name)) return [];
      if (!leavesSkills(dir, name)) return [name];
      // A prompt is sent to a model, so a link must not turn any other file into one.
      const problem = `a link leads out of ${SKILLS_DIR}/. Replace the link with a copy.`;
      throw new RegistryError('INVALID_PROMPT', join(dir, name), problem);
    })
    .sort();
}

/** Whether `name`, a path under `skills/`, really lies elsewhere. */
export function leavesSkills(dir: string, name: string): boolean {
  const target = realPath(join(dir, name));
  const skills = join(realPath(dir) ?? dir, SKILLS_DIR);
  return target !== undefined && !isInside(skills, target);
}
