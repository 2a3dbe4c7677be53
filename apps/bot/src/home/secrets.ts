import { unescape } from 'node:querystring';
import { MARK, Redactor } from '@citadel/secrets';
import { replaceAll } from '../text/replace';
import type { Rich } from '../text/rich';
import type { Account } from './account';

const OWN_VARIABLE = /^(CITADEL|TELEGRAM)_/;
/** Anything shorter is a placeholder, and hiding it would garble ordinary words. */
const SHORTEST_TOKEN = 12;

/** An address with no password is one that any project may hold too. */
function redisLogin({ CITADEL_REDIS_URL: text = '' }: NodeJS.ProcessEnv): string[] {
  const password = URL.parse(text)?.password;
  return password ? [text.trim(), password, unescape(password)] : [];
}

/** The tokens and keys that Citadel knows, kept out of whatever it writes or sends. */
export class Secrets extends Redactor {
  readonly #ownTokens: string[];

  constructor({ botToken, dashboardToken }: Account, env: NodeJS.ProcessEnv) {
    super(env);
    this.#ownTokens = [
      botToken,
      botToken?.split(':')[1],
      dashboardToken,
      ...redisLogin(env),
    ].filter((token): token is string => (token?.length ?? 0) >= SHORTEST_TOKEN);
    this.add(this.#ownTokens);
  }

  redactRich(text: Rich): Rich {
    const values = [text.text, ...text.entities.flatMap((entity) => Object.values(entity))];
    const found = this.find(values.filter((value) => typeof value === 'string'));
    return found.reduce((clean, secret) => replaceAll(clean, secret, MARK), text);
  }

  redactBytes(bytes: Uint8Array): Buffer {
    // Latin-1 maps each byte to one character and back, so any other content is unchanged.
    return Buffer.from(this.redact(Buffer.from(bytes).toString('latin1')), 'latin1');
  }

  /** Takes Citadel's own variables out of `env`, so that no child process inherits them. */
  removeFrom(env: NodeJS.ProcessEnv): void {
    for (const [name, value] of Object.entries(env)) {
      const holdsToken = this.#ownTokens.some((token) => value?.includes(token));
      if (OWN_VARIABLE.test(name) || holdsToken) Reflect.deleteProperty(env, name);
    }
  }
}
