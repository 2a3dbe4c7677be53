import { relative } from 'node:path';
import type { Commands, Folder } from './folder';

interface Manifest {
  packageManager?: string;
  scripts?: Record<string, unknown>;
  dependencies?: object;
  devDependencies?: object;
  workspaces?: unknown;
}

const LOCKS = { pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock', npm: 'package-lock.json' };
type Tool = keyof typeof LOCKS;

export const isNodeWorkspace = (folder: Folder): boolean =>
  folder.has('pnpm-workspace.yaml') || Boolean(manifestOf(folder)?.workspaces);

export function node(folder: Folder): Commands | undefined {
  const manifest = manifestOf(folder);
  if (!manifest) return undefined;
  const standsAlone = Object.values(LOCKS).some((lock) => folder.has(lock));
  const top = (standsAlone ? undefined : folder.parents().find(isNodeWorkspace)) ?? folder;
  const tool = toolOf(top);

  const children = isNodeWorkspace(folder) ? folder.children() : [];
  const members = [...children, ...children.flatMap((child) => child.children())];
  const checks = ['typecheck', 'lint', 'test'].flatMap((name) => {
    if (hasScript(folder, name)) return name === 'test' ? `${tool} test` : `${tool} run ${name}`;
    return members.some((member) => hasScript(member, name)) ? inMembers(folder, tool, name) : [];
  });

  const packages = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  const goUp = top === folder ? '' : `cd ${relative(folder.dir, top.dir)} && `;
  const installs = packages.length > 0 || isNodeWorkspace(top);
  return { checks, setup: installs ? [goUp + install(top, tool)] : [] };
}

function toolOf(top: Folder): Tool {
  const uses = (tool: Tool) =>
    top.has(LOCKS[tool]) || String(manifestOf(top)?.packageManager).startsWith(`${tool}@`);
  return uses('pnpm') || top.has('pnpm-workspace.yaml') ? 'pnpm' : uses('yarn') ? 'yarn' : 'npm';
}

const isModernYarn = (top: Folder) => /^__metadata:/m.test(top.read(LOCKS.yarn));

function install(top: Folder, tool: Tool): string {
  const locked = top.has(LOCKS[tool]);
  if (tool === 'npm') return locked ? 'npm ci' : 'npm install --no-package-lock';
  if (tool === 'pnpm') return `pnpm install ${locked ? '--frozen-lockfile' : '--no-lockfile'}`;
  if (!locked) return 'yarn install';
  return `yarn install ${isModernYarn(top) ? '--immutable' : '--frozen-lockfile'}`;
}

/** Each form skips a member that lacks the script. Yarn 1 has no such form. */
function inMembers(top: Folder, tool: Tool, script: string): string {
  if (tool === 'pnpm') return `pnpm -r --no-bail run ${script}`;
  if (tool === 'yarn' && isModernYarn(top)) return `yarn workspaces foreach -A run ${script}`;
  return `npm run ${script} --workspaces --if-present`;
}

function manifestOf(folder: Folder): Manifest | undefined {
  try {
    return JSON.parse(folder.read('package.json')) as Manifest;
  } catch {
    return undefined;
  }
}

/** `npm init` writes a test script that only fails. */
function hasScript(folder: Folder, name: string): boolean {
  const script = manifestOf(folder)?.scripts?.[name];
  return typeof script === 'string' && script !== '' && !script.includes('no test specified');
}
