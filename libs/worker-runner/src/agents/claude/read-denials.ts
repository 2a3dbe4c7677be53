import { join } from 'node:path';
import { ENV_FILE_GLOBS } from '@citadel/secrets';
import type { Env } from '../../settings';
import { claudeDirOf } from '../../sandbox/credentials';
import type { ReadRules } from '../../sandbox/file-rules';
import { isInsideAny, realPath } from '../../sandbox/paths';

const CLAUDE_SECRETS = [
  '.credentials.json',
  '.claude.json',
  'settings.json',
  'history.jsonl',
  'backups',
];

/** Claude Code's own rules, for the reads that no hook sees: the files that a search comes across. */
export function readDenials({ access, roots, denied }: ReadRules, env: Env): string[] {
  const claudeDir = realPath(claudeDirOf(env));
  // A rule has no exceptions, and a worker must be able to read its long outputs in there.
  const paths = denied.flatMap((path) =>
    path === claudeDir && !isInsideAny(roots, path)
      ? CLAUDE_SECRETS.map((name) => join(path, name))
      : path,
  );
  const names = access === 'read-only' ? ENV_FILE_GLOBS : [];
  return [
    ...paths.map(literal),
    ...roots.flatMap((root) => names.map((name) => `${literal(root)}/**/${name}`)),
  ].map((pattern) => `Read(/${pattern})`);
}

const literal = (path: string) => path.replace(/[*?[\]{}()\\!#]/g, '\\$&');
