import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isInside, shellQuote } from '@citadel/paths';
import { ENV_FILE_GLOBS } from '@citadel/secrets';
import type { ReadRules } from '../../sandbox/file-rules';
import { isInsideAny, realPath } from '../../sandbox/paths';
import { toolsDirOf, type Installation } from './installation';

/** What Codex's `minimal` opens on Linux, beside /etc. */
const PROGRAM_DIRS = ['/usr', '/nix/store'];

const literal = (path: string) => path.replace(/[*?[\]{}\\]/g, '[$&]');
const inAnyCase = (glob: string) => glob.replace(/[a-z]/g, (one) => `[${one}${one.toUpperCase()}]`);

/** All of `dir` but the way to a root. */
function allButRoots(dir: string, roots: string[]): string[] {
  if (isInsideAny(roots, dir)) return [];
  if (!roots.some((root) => isInside(dir, root))) return [dir];
  return readdirSync(dir).flatMap((name) => allButRoots(join(dir, name), roots));
}

/** Not as configuration, where Codex would take a folder with brackets in its name for a pattern. */
function profileFor({ roots, denied }: Rules, codex: Installation) {
  const open = [dirname(codex.binary), toolsDirOf(codex), codex.emptyDir, ...roots].filter((path) =>
    existsSync(path),
  );
  const closed = [
    ...denied.filter((path) => isInsideAny([...open, ...PROGRAM_DIRS], path) && existsSync(path)),
    // It may hold a registry's token, or a service's.
    ...(process.platform === 'linux' ? allButRoots('/etc', roots) : []),
  ];
  const secrets = roots
    .flatMap((root) => ENV_FILE_GLOBS.map((name) => `${literal(root)}/**/${inAnyCase(name)}`))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  const entries = [
    { access: 'read', path: { type: 'special', value: { kind: 'minimal' } } },
    ...open.map((path) => ({ access: 'read', path: { type: 'path', path } })),
    ...closed.map((path) => ({ access: 'deny', path: { type: 'path', path } })),
    ...secrets.map((pattern) => ({ access: 'deny', path: { type: 'glob_pattern', pattern } })),
  ];
  return { type: 'managed', network: 'restricted', file_system: { type: 'restricted', entries } };
}

type Rules = Pick<ReadRules, 'roots' | 'denied'>;

/**
 * The arguments with which Codex runs a Bash script under a permission profile that has no
 * network, and reads only `roots` and the system's programs.
 */
export function readingArgs(rules: Rules, codex: Installation, script: string): string[] {
  const roots = rules.roots.filter((root) => !isInsideAny(rules.denied, root));
  const state = JSON.stringify({
    permissionProfile: profileFor({ ...rules, roots }, codex),
    sandboxCwd: pathToFileURL(codex.emptyDir).href,
  });
  // Debian links awk by way of /etc.
  const awk = `awk() { ${shellQuote(realPath('/usr/bin/awk'))} "$@"; }`;
  const bash = ['bash', '--norc', '-c', `${awk}\n${script}`];
  return ['sandbox', '--sandbox-state-json', state, '--', ...bash];
}
