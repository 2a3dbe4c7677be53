import picomatch from 'picomatch';
import { between, type Folder } from './folder';
import type { Check, Toolchain } from './toolchain';

interface Manifest {
  name?: unknown;
  main?: unknown;
  packageManager?: unknown;
  scripts?: Record<string, unknown>;
  dependencies?: object;
  devDependencies?: object;
  optionalDependencies?: object;
  workspaces?: unknown;
  volta?: { node?: unknown };
}

const LOCKS = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
  bun: ['bun.lock', 'bun.lockb'],
};
type Manager = keyof typeof LOCKS;

/** The names under which projects keep each kind of check. The first that is there counts. */
const SCRIPTS = {
  build: ['build'],
  types: ['typecheck', 'type-check', 'check-types'],
  lint: ['lint'],
  test: ['test', 'test:unit', 'test:ci', 'tests'],
};
type Kind = keyof typeof SCRIPTS;

/** A script that runs the one of the same name in every member of its workspace. */
const IN_EVERY_MEMBER =
  /\b(turbo|lerna|run-many|workspaces (run|foreach))\b|\s(--workspaces|-ws|--recursive)\b|\bpnpm\b[^&|;]*\s-r\b/;
const IN_SOME_MEMBERS = /\s(--filter|-F|--scope|--projects|--include|--exclude|--ignore|--since)\b/;

export const node: Toolchain = {
  name: 'Node',
  manifest: /^package\.json$/,
  sources: /\.([cm]?[jt]sx?|vue|svelte)$/,
  examine(folder, files) {
    const manifest = manifestOf(folder);
    const top = workspaceOf(folder) ?? folder;
    const { dependencies, devDependencies, optionalDependencies } = manifest;
    const needs = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
    const installs = needs.length > 0 || isNodeWorkspace(top);
    const kinds = (Object.keys(SCRIPTS) as Kind[]).filter((kind) =>
      kind === 'build' ? needsBuild(folder, files) : top === folder || !runsForMembers(top, kind),
    );
    const checks = kinds.flatMap((kind) => checkOf(folder, kind) ?? []);
    // Such a file only says how the scripts beside it are loaded.
    const isMarker = checks.length === 0 && !installs;
    if (isMarker && folder.parents().some((parent) => parent.has('package.json'))) return undefined;

    // A script that only calls the members' own does nothing for a member that has none.
    const topTest = top === folder ? undefined : scriptOf(top, 'test')?.body;
    const onlyCalls = topTest && IN_EVERY_MEMBER.test(topTest) && !/\bnx\b/.test(topTest);
    return {
      checks,
      calledFromAbove: kinds.includes('test') ? undefined : checkOf(folder, 'test'),
      setup: installs ? [{ dir: top.dir, command: installIn(top) }] : [],
      name: typeof manifest.name === 'string' ? manifest.name : undefined,
      testedFromAbove: Boolean(onlyCalls ? scriptOf(folder, 'test') : topTest),
    };
  },
};

export function manifestOf(folder: Folder): Manifest {
  try {
    return (JSON.parse(folder.read('package.json') || '{}') as Manifest | null) ?? {};
  } catch {
    return {};
  }
}

export const isNodeWorkspace = (folder: Folder): boolean =>
  folder.has('pnpm-workspace.yaml') || Boolean(manifestOf(folder).workspaces);

/** The workspace that installs the package. */
function workspaceOf(folder: Folder): Folder | undefined {
  if (folder.has(...Object.values(LOCKS).flat())) return undefined;
  return folder.parents().find((parent) => {
    if (!isNodeWorkspace(parent)) return false;
    const patterns = memberPatterns(parent).map((pattern) => pattern.replace(/\/$/, ''));
    const ignore = patterns.flatMap((pattern) => /^!(.+)/.exec(pattern)?.[1] ?? []);
    const wanted = patterns.filter((pattern) => /^[^!]/.test(pattern));
    const path = between(parent.dir, folder.dir);
    return wanted.length === 0 || picomatch.isMatch(path, wanted, { ignore });
  });
}

function memberPatterns(top: Folder): string[] {
  const list = /^packages:(.*(?:\r?\n(?:[ \t#-].*)?)*)/m.exec(top.read('pnpm-workspace.yaml'))?.[1];
  if (list) return list.replace(/#.*|^\s*- /gm, '').match(/[^\s'",[\]]+/g) ?? [];
  const { workspaces } = manifestOf(top);
  const patterns = (workspaces as { packages?: unknown } | undefined)?.packages ?? workspaces;
  return Array.isArray(patterns) ? patterns.map(String) : [];
}

function managerOf(top: Folder): Manager {
  const managers = Object.keys(LOCKS) as Manager[];
  const declared = String(manifestOf(top).packageManager);
  return (
    managers.find((manager) => declared.startsWith(`${manager}@`)) ??
    managers.find((manager) => top.has(...LOCKS[manager])) ??
    (top.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm')
  );
}

function installIn(top: Folder): string {
  const manager = managerOf(top);
  const locked = top.has(...LOCKS[manager]);
  if (manager === 'npm') return locked ? 'npm ci' : 'npm install --no-package-lock';
  if (!locked) return manager === 'pnpm' ? 'pnpm install --no-lockfile' : `${manager} install`;
  const isModernYarn = manager === 'yarn' && /^__metadata:/m.test(top.read('yarn.lock'));
  return `${manager} install ${isModernYarn ? '--immutable' : '--frozen-lockfile'}`;
}

interface Script {
  name: string;
  body: string;
}

/** `npm init` writes a test script that only fails. */
function scriptsOf(folder: Folder): Script[] {
  return Object.entries(manifestOf(folder).scripts ?? {}).flatMap(([name, body]) =>
    typeof body === 'string' && body !== '' && !body.includes('no test specified')
      ? { name, body }
      : [],
  );
}

function scriptOf(folder: Folder, kind: Kind): Script | undefined {
  const scripts = scriptsOf(folder);
  return SCRIPTS[kind].flatMap((name) => scripts.filter((script) => script.name === name))[0];
}

function checkOf(folder: Folder, kind: Kind): Check | undefined {
  const script = scriptOf(folder, kind);
  if (!script) return undefined;
  return {
    command: commandFor(folder, script.name),
    // A script that is gone with no successor is still called, and so fails.
    commandIn(later) {
      const scripts = scriptsOf(later);
      const successor =
        scripts.find(({ name }) => name === script.name) ??
        scripts.find(({ name, body }) => body === script.body && /^\w[\w:.-]*$/.test(name)) ??
        scriptOf(later, kind);
      return commandFor(later, (successor ?? script).name);
    },
  };
}

/** `bun test` is a test runner, and not the script. */
function commandFor(folder: Folder, script: string): string {
  const manager = managerOf(workspaceOf(folder) ?? folder);
  return script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
}

/** Linters and compilers at the top see every member. Tests there may well be the top's own. */
function runsForMembers(top: Folder, kind: Kind): boolean {
  const body = scriptOf(top, kind)?.body;
  if (!body || IN_SOME_MEMBERS.test(body)) return false;
  return kind !== 'test' || IN_EVERY_MEMBER.test(body);
}

/** Tests may load what a build makes, which the owner's checkout has and a fresh one lacks. */
function needsBuild(folder: Folder, files: string[]): boolean {
  if (workspaceOf(folder)) return false;
  const before = scriptsOf(folder).filter(({ name }) => /^(prepare|pretest|test)$/.test(name));
  if (before.some(({ body }) => /\bbuild\b/.test(body))) return false;
  if (isNodeWorkspace(folder)) return !folder.has('turbo.json', 'nx.json') && buildsMembers(folder);
  const { main } = manifestOf(folder);
  const output = typeof main === 'string' && /^(?:\.\/)?([^./][^/]*\/)/.exec(main)?.[1];
  const isBuilt = output && !files.some((file) => file.startsWith(output));
  return Boolean(isBuilt && scriptOf(folder, 'test'));
}

/** Members load what the others build. Turborepo and Nx see to that themselves. */
const buildsMembers = (top: Folder) => IN_EVERY_MEMBER.test(scriptOf(top, 'build')?.body ?? '');
