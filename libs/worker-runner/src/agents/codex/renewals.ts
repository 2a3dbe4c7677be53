import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { openResponse } from '@citadel/http';
import writeFileAtomic from 'write-file-atomic';
import type { Env } from '../../settings';
import { within } from '../../within';
import type { Service } from '../loopback';
import { loginFileOf } from './login';

const SERVER = 'https://auth.openai.com/oauth/token';
const LIMIT_MS = 10_000;
const STORING_MS = 500;
const SILENCE_MS = 60_000;

const TOKENS = ['id_token', 'access_token', 'refresh_token'] as const;
type Tokens = Partial<Record<(typeof TOKENS)[number], string>>;

interface Answer {
  status: number;
  body: string;
}

const tokenIn = (json: string) => /"refresh_token":\s*"([^"]+)"/.exec(json)?.[1] ?? '';

/**
 * Passes on Codex's requests to renew a ChatGPT login. The server revokes the old token at once, so
 * an answer that nobody stores, or a second request with that token, would log the owner out.
 */
export class Renewals {
  /** By the token that they replace. */
  readonly #underWay = new Map<string, { answer: Promise<Answer>; stored: Promise<unknown> }>();

  constructor(private readonly env: Env) {}

  readonly serve: Service = async (request, response) => {
    const body = await text(request);
    const old = tokenIn(body);
    let answer = this.#underWay.get(old)?.answer;
    if (!answer) {
      const { 'content-type': type, 'user-agent': agent = 'codex' } = request.headers;
      answer = this.#ask(body, { 'content-type': type, 'user-agent': agent });
      const stored = answer
        .then(({ status, body: renewed }) =>
          status === 200 ? this.#store(old, renewed) : undefined,
        )
        .catch(() => undefined)
        .finally(() => this.#underWay.delete(old));
      this.#underWay.set(old, { answer, stored });
    }
    const { status, body: reply } = await answer;
    response.writeHead(status, { 'content-type': 'application/json' }).end(reply);
  };

  /** Resolves once no renewal is under way, or after 10 s. */
  async saved(): Promise<void> {
    await within(LIMIT_MS, Promise.all([...this.#underWay.values()].map(({ stored }) => stored)));
  }

  async #ask(body: string, headers: Record<string, string | undefined>): Promise<Answer> {
    const url = new URL(this.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE ?? SERVER);
    const request = { method: 'POST', headers, body: Buffer.from(body) };
    const answer = await openResponse(url, request, SILENCE_MS, this.env);
    return { status: answer.statusCode ?? 502, body: await text(answer) };
  }

  /** Codex stores it, unless its turn was stopped meanwhile. */
  async #store(old: string, answer: string): Promise<void> {
    const [file, deadline] = [loginFileOf(this.env), Date.now() + STORING_MS];
    let stored = await readFile(file, 'utf8');
    // Codex empties the file before it writes it.
    while (Date.now() < deadline && (!stored || tokenIn(stored) === old)) {
      await sleep(25);
      stored = await readFile(file, 'utf8');
    }
    if (tokenIn(stored) !== old) return;
    const login = JSON.parse(stored) as { tokens: Tokens };
    const renewed = JSON.parse(answer) as Tokens;
    for (const name of TOKENS) login.tokens[name] = renewed[name] ?? login.tokens[name];
    await writeFileAtomic(file, JSON.stringify({ ...login, last_refresh: new Date() }, null, 2));
  }
}
