import { type Commands, Folder } from './folder';
import { isNodeWorkspace, node } from './infer-node';

export type { Commands };

const isCargoWorkspace = (folder: Folder) => /^\[workspace[\].]/m.test(folder.read('Cargo.toml'));

function cargo(folder: Folder): Commands | undefined {
  if (!folder.has('Cargo.toml')) return undefined;
  // Left to itself, Cargo tests only the root package, and stops at the first target that fails.
  const whole = isCargoWorkspace(folder) && !folder.read('Cargo.toml').includes('default-members');
  return { checks: [`cargo test${whole ? ' --workspace' : ''} --no-fail-fast`], setup: [] };
}

function go(folder: Folder): Commands | undefined {
  return folder.has('go.mod') ? { checks: ['go test ./...'], setup: [] } : undefined;
}

function pytest(folder: Folder): Commands | undefined {
  const named = [
    'pyproject.toml',
    'setup.cfg',
    'tox.ini',
    'requirements.txt',
    'requirements-dev.txt',
  ];
  const used =
    ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some((name) => folder.has(name)) ||
    named.some((name) => folder.read(name).includes('pytest'));
  if (!used) return undefined;
  return folder.has('uv.lock')
    ? { checks: ['uv run pytest'], setup: ['uv sync --frozen'] }
    : { checks: ['python3 -m pytest'], setup: [] };
}

function make(folder: Folder): string[] {
  const files = ['GNUmakefile', 'makefile', 'Makefile'];
  const rules = files.map((name) => folder.read(name)).find(Boolean) ?? '';
  const heads: string[] = rules.match(/^[\w.][^:=#\n]*(?=:(?!:?=))/gm) ?? [];
  const targets = heads.flatMap((head) => head.split(/\s+/));
  const target = ['test', 'check'].find((name) => targets.includes(name));
  return target ? [`make ${target}`] : [];
}

/** The checks and setup that a folder's own files call for. */
export function inferChecks(dir: string): Commands {
  const folder = new Folder(dir);
  const found = [node, cargo, go, pytest].flatMap((toolchain) => toolchain(folder) ?? []);
  const checks = found.flatMap((commands) => commands.checks);
  // Beside another toolchain, a Makefile mostly wraps the same tests.
  return {
    checks: checks.length > 0 ? checks : make(folder),
    setup: found.flatMap((commands) => commands.setup),
  };
}

/** The workspace above a package, where its toolchain installs and builds. */
export function workspaceAround(dir: string): string | undefined {
  const folder = new Folder(dir);
  const holdsIt = (parent: Folder) =>
    (folder.has('package.json') && isNodeWorkspace(parent)) ||
    (folder.has('Cargo.toml') && isCargoWorkspace(parent));
  return folder.parents().findLast(holdsIt)?.dir;
}
