import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { homeOf } from '../../sandbox/credentials';
import { linkTarget } from '../../sandbox/paths';
import type { Env } from '../../settings';
import type { Verdict } from '../agent';

/** Who pays for a request, and where it goes. */
export type Login =
  | { kind: 'none' }
  | { kind: 'key'; baseUrl: string; key: string }
  /** Codex sends its token, and renews it. */
  | { kind: 'chatgpt'; baseUrl: string; file: string };

export const LOGIN_VERDICTS: Record<Login['kind'], Verdict> = {
  key: { ok: true, text: 'Has an API key.' },
  chatgpt: { ok: true, text: 'Logged in with ChatGPT.' },
  none: {
    ok: false,
    text: 'Not logged in. Set OPENAI_API_KEY, or run `codex login`. A login in the keyring is not found.',
  },
};

function read(file: string): { OPENAI_API_KEY?: string; tokens?: unknown } {
  try {
    return { ...(JSON.parse(readFileSync(file, 'utf8')) as object) };
  } catch {
    return {};
  }
}

export const loginFileOf = (env: Env) =>
  join(env.CODEX_HOME || join(homeOf(env), '.codex'), 'auth.json');

/** A key in `env` comes before what `codex login` has stored. */
export function loginOf(env: Env): Login {
  const file = loginFileOf(env);
  const given = env.OPENAI_API_KEY?.trim() || env.CODEX_API_KEY?.trim();
  const stored = given ? {} : read(file);
  const baseUrl = env.OPENAI_BASE_URL?.trim().replace(/\/+$/, '');
  if (stored.tokens) {
    return { kind: 'chatgpt', file, baseUrl: baseUrl || 'https://chatgpt.com/backend-api/codex' };
  }
  const key = given || stored.OPENAI_API_KEY;
  return key
    ? { kind: 'key', key, baseUrl: baseUrl || 'https://api.openai.com/v1' }
    : { kind: 'none' };
}

/** A link and no copy: renewing a login revokes the old one, which would log the owner out. */
export function linkLogin(file: string, home: string): void {
  const [link, draft] = [join(home, 'auth.json'), join(home, randomUUID())];
  if (linkTarget(link) === file) return;
  symlinkSync(file, draft);
  renameSync(draft, link);
}
