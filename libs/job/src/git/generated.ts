import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Installed or cached by a tool, whether or not the project remembers to ignore it. */
const TOOL_MADE =
  /(^|\/)(\.git|node_modules|\.?venv|__pycache__|[^/]+\.egg-info|\.(angular|cache|coverage|gradle|hypothesis|next|nuxt|nx|nyc_output|pnpm-store|svelte-kit|terraform|tox|turbo)|\.\w+[_-]cache|\.DS_Store)(\/|$)/;

/** Usual names for what a build or a test run writes. Source can have them too. */
const OUTPUT =
  /(^|\/)(dist|_?build|out|target|obj|coverage|htmlcov|playwright-report|test-results)\//;

const LEFTOVER = /\.(log|pid|pyc|o|class|swp|tmp|tsbuildinfo|\w*cache)$/;

export const isToolMade = (path: string): boolean => TOOL_MADE.test(path);

/** The folder of build output that holds `path`, going by its name. It ends in a slash. */
export function outputFolder(path: string): string | undefined {
  const match = OUTPUT.exec(path);
  return match ? path.slice(0, match.index + match[0].length) : undefined;
}

/** Whether a path that git ignores is something that a command makes again. */
export const isByproduct = (path: string): boolean => OUTPUT.test(path) || LEFTOVER.test(path);

/** Whether the name alone shows that a tool made this untracked file or folder. */
export const hasToolName = (path: string): boolean => isToolMade(path) || LEFTOVER.test(path);

const MANIFESTS = [
  'package.json',
  'Cargo.toml',
  'go.mod',
  'pyproject.toml',
  'setup.py',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'CMakeLists.txt',
];

/**
 * Whether a tool made the untracked `path`, which leads from a work copy's `root`. A folder called
 * `build` holds output at the top of a package, and sources further down.
 */
export function isToolOutput({ root, cwd }: { root: string; cwd: string }, path: string): boolean {
  if (hasToolName(path)) return true;
  const folder = outputFolder(path);
  if (!folder) return false;
  const parent = resolve(root, folder, '..');
  return (
    parent === root || parent === cwd || MANIFESTS.some((name) => existsSync(join(parent, name)))
  );
}
