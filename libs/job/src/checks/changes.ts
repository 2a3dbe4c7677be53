import { posix } from 'node:path';
import type { Changes, FileChange } from '@citadel/spec-store';

const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata|fixtures)\/|[._-](test|spec)\.[^/]+$|(^|\/)(test[_.-][^/]*|conftest\.py)$|Tests?\.\w+$/;

/** Files that decide what the usual check commands do. */
const CHECK_SCRIPT =
  /(^|\/)(package\.json|\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.?venv|(GNUm|M|m)akefile|Cargo\.toml|go\.mod|pyproject\.toml|setup\.cfg|(pytest|tox)\.ini|conftest\.py|tsconfig[^/]*\.json|\.(eslint|mocha)rc[^/]*|(jest|vitest|eslint|playwright)\.(config|preset)\.\w+)$|(^|\/)(\.ci|\.github\/workflows|\.husky|\.cargo|\.?venv)\//;

const CITADEL_CONFIG = /(^|\/)config\/(workers_registry\.json$|project_roles\.json$|skills\/)/;

/** Whether an entry of a spec's `files`, which may be a folder or hold `*`, covers a path. */
export function covers(entry: string, path: string): boolean {
  const pattern = posix
    .normalize(entry.trim())
    .replace(/\/$/, '')
    .replace(/\*\*\/?|\*|[.+?^${}()|[\]\\]/g, (token) =>
      token === '*' ? '[^/]*' : token.startsWith('**') ? '.*' : `\\${token}`,
    );
  return pattern === '\\.' || new RegExp(`^${pattern}(/|$)`).test(path);
}

/** Sorts changed files into those that the owner should look at twice. */
export function flagChanges(
  files: FileChange[],
  listed: readonly string[],
  commands: string[],
): Omit<Changes, 'diffCut'> {
  const paths = files.map((file) => file.path);
  const named = new Set(
    commands
      .flatMap((command) => command.split(/[\s"';&|<>()=]+/))
      .map((word) => posix.normalize(word)),
  );
  return {
    files,
    outsideSpec: paths.filter((path) => !listed.some((entry) => covers(entry, path))),
    unchanged: listed.filter((entry) => !paths.some((path) => covers(entry, path))),
    tests: paths.filter((path) => TEST.test(path)),
    checkScripts: paths.filter((path) => CHECK_SCRIPT.test(path) || named.has(path)),
    citadelConfig: paths.filter((path) => CITADEL_CONFIG.test(path)),
  };
}
