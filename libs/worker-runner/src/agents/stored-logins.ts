import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { homeOf } from '../sandbox/credentials';
import type { Env } from '../settings';
import { claudeLoginVariables } from './claude/login';

/** The texts in a JSON file by their keys, at any depth. */
function textsIn(file: string): Record<string, string> {
  const texts: Record<string, string> = {};
  try {
    JSON.parse(readFileSync(file, 'utf8').trim(), (key, value: unknown) => {
      if (typeof value === 'string') texts[key] = value;
      return value;
    });
  } catch {
    // No agent can log in with it either.
  }
  return texts;
}

/** The named values of each agent's stored login, for a program that redacts secrets. */
export function storedLogins(env: Env): Record<string, string>[] {
  const { CODEX_HOME = join(homeOf(env), '.codex'), GEMINI_CLI_HOME = homeOf(env) } = env;
  return [
    claudeLoginVariables(env),
    textsIn(join(CODEX_HOME, 'auth.json')),
    textsIn(join(GEMINI_CLI_HOME, '.gemini/oauth_creds.json')),
  ];
}
