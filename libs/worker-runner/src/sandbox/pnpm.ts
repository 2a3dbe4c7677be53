import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isInsideAny, realPath } from './paths';

/** pnpm writes `.modules.yaml` as YAML or as JSON, depending on its version. */
const STORE_DIR = /^\s*"?storeDir"?: ["']?(.+?)["']?,?$/m;

/**
 * pnpm's folder of packages, where they are hard links to a store outside `ownDirs`. Keeping it
 * read-only saves copying it, and takes little away: pnpm adds no package from another store.
 */
export function ownersPnpmPackages(cwd: string, ownDirs: string[]): string[] {
  const packages = join(cwd, 'node_modules/.pnpm');
  try {
    const modules = join(cwd, 'node_modules/.modules.yaml');
    // A worker could leave a pipe there, which would block its reader.
    const store = statSync(modules).isFile() && STORE_DIR.exec(readFileSync(modules, 'utf8'))?.[1];
    if (!store || isInsideAny(ownDirs, realPath(store))) return [];
    return readdirSync(packages).some((id) => isLinked(packages, id)) ? [realPath(packages)] : [];
  } catch {
    return []; // Whatever links there are get copied.
  }
}

/** `id` is such as `react@19.0.0` or `@types+node@20.0.0`. */
function isLinked(packages: string, id: string): boolean {
  const name = /^(.+?)@/.exec(id)?.[1]?.replace('+', '/');
  const manifest = name && join(packages, id, 'node_modules', name, 'package.json');
  return !!manifest && (statSync(manifest, { throwIfNoEntry: false })?.nlink ?? 0) > 1;
}
