import { messageOf, oneLine } from '@citadel/plain-text';
import { ForgeError } from '../forge-error';
import type { Answer, Outgoing, Transport } from './transport';

export interface Login {
  /** Where the token comes from, as the owner would name it. */
  source: string;
  /** How to get a token that works. */
  mend: string;
  read(): Promise<string | undefined>;
}

const MOST_REDIRECTS = 5;
const MOST_REMEMBERED = 200;
const LONGEST_REASON = 400;
/** What GitHub asks for when a limit names no time. */
const DEFAULT_PAUSE_MS = 60_000;

/** The way to one API: its token, its rate limit, and the answers that need not be sent twice. */
export class Connection {
  readonly #origin: URL;
  readonly #login: Login;
  readonly #transport: Transport;
  readonly #remembered = new Map<string, Answer>();
  #token: string | undefined;
  #pausedUntil = 0;

  constructor(apiUrl: string, login: Login, transport: Transport) {
    this.#origin = new URL(apiUrl);
    this.#login = login;
    this.#transport = transport;
  }

  /** Gives a successful answer, or throws a `ForgeError`. */
  async send(url: string, request: Outgoing): Promise<Answer> {
    if (Date.now() < this.#pausedUntil) throw this.#rateLimited();
    const { mend } = this.#login;
    const token = (this.#token ??= await this.#login.read());
    if (!token)
      throw new ForgeError('NO_TOKEN', `There is no token for ${this.#origin.host}.`, mend);

    const known = request.method === 'GET' ? this.#remembered.get(url) : undefined;
    const etag = known?.headers.etag;
    const headers = { ...request.headers, ...(etag && { 'if-none-match': etag }) };
    const answer = await this.#follow(new URL(url), { ...request, headers }, token);
    this.#pausedUntil = Math.max(this.#pausedUntil, pauseAfter(answer));
    if (known && answer.status === 304) return this.#remember(url, known);
    if (answer.status >= 300) throw this.#refusal(answer, token);
    const isKept = request.method === 'GET' && answer.headers.etag && isJson(answer);
    return isKept ? this.#remember(url, answer) : answer;
  }

  async #follow(start: URL, request: Outgoing, token: string): Promise<Answer> {
    let url = start;
    for (let hops = 0; ; hops++) {
      const isOwn = url.origin === this.#origin.origin;
      const headers = isOwn ? { ...request.headers, authorization: `token ${token}` } : {};
      const answer = await this.#transport(url.href, { ...request, headers }).catch(
        (error: unknown) => {
          const reason = messageOf((error as Error).cause ?? error).replaceAll(token, '[secret]');
          throw new ForgeError(
            'UNAVAILABLE',
            `Cannot reach ${url.host}: ${reason}.`,
            'Check the network, and try again.',
          );
        },
      );
      if (!isOwn && answer.status >= 400) {
        throw new ForgeError(
          'UNAVAILABLE',
          `${url.host} answered ${answer.status}.`,
          'Try again later.',
        );
      }
      const { location } = answer.headers;
      const next = location && answer.status >= 300 ? URL.parse(location, url.href) : null;
      if (!next || hops === MOST_REDIRECTS) return answer;
      if (request.method !== 'GET' && next.origin !== this.#origin.origin) return answer;
      url = next;
    }
  }

  #remember(url: string, answer: Answer): Answer {
    this.#remembered.delete(url);
    this.#remembered.set(url, answer);
    const [oldest = ''] = this.#remembered.keys();
    if (this.#remembered.size > MOST_REMEMBERED) this.#remembered.delete(oldest);
    return answer;
  }

  #rateLimited(): ForgeError {
    const retryAt = this.#pausedUntil;
    const mend = `Try again in ${Math.ceil((retryAt - Date.now()) / 60_000)} min.`;
    return new ForgeError(
      'RATE_LIMITED',
      `The rate limit of ${this.#origin.host} is reached.`,
      mend,
      { retryAt },
    );
  }

  #refusal(answer: Answer, token: string): ForgeError {
    const { status } = answer;
    const { host } = this.#origin;
    const { source, mend } = this.#login;
    const reason = oneLine(reasonIn(answer).replaceAll(token, '[secret]'), LONGEST_REASON).replace(
      /\.$/,
      '',
    );
    const error = (...[code, problem, mend]: ConstructorParameters<typeof ForgeError>) =>
      new ForgeError(code, problem, mend, { status });

    if (isLimited(answer)) return this.#rateLimited();
    if (status === 401) {
      // The owner may log in again while this program runs.
      this.#token = undefined;
      this.#remembered.clear();
      return error(
        'BAD_TOKEN',
        `${host} does not accept ${source}: it has expired or was revoked.`,
        mend,
      );
    }
    if (status === 403) {
      this.#token = undefined;
      const needed = answer.headers['x-accepted-github-permissions'];
      const needs = needed ? ` It needs ${needed}.` : '';
      return error(
        'FORBIDDEN',
        `${host} does not allow this with ${source}: ${reason}.${needs}`,
        mend,
      );
    }
    if (status === 404 || status === 410) {
      return error(
        'NOT_FOUND',
        `${host} does not have that, or hides it from ${source}.`,
        'Check that it exists, and that the token covers this repository.',
      );
    }
    if (status >= 500)
      return error('UNAVAILABLE', `${host} failed: ${reason}.`, 'Try again later.');
    if (status < 400) {
      return error(
        'INVALID_SETTING',
        `${host} sends requests elsewhere.`,
        "Correct the forge's address.",
      );
    }
    return error(
      'REFUSED',
      `${host} refused: ${reason}.`,
      'Mend that on the forge, and try again.',
    );
  }
}

export const isJson = ({ headers }: Answer): boolean =>
  /\bjson\b/.test(headers['content-type'] ?? '');

const isLimited = ({ status, headers, text }: Answer) =>
  status === 429 || (status === 403 && (!!headers['retry-after'] || /rate limit/i.test(text)));

/** Until when nothing more may be asked. */
function pauseAfter(answer: Answer): number {
  const { headers } = answer;
  const now = Date.now();
  const seconds = Number(headers['retry-after']);
  if (seconds > 0) return now + seconds * 1000;
  if (headers['x-ratelimit-remaining'] === '0') {
    // The reset is a time on the forge's clock, from which this machine's may differ.
    const left =
      Number(headers['x-ratelimit-reset']) * 1000 - (Date.parse(headers.date ?? '') || now);
    if (left > 0) return now + left;
  }
  return isLimited(answer) ? now + DEFAULT_PAUSE_MS : 0;
}

function reasonIn({ status, text }: Answer): string {
  try {
    const { message, errors } = JSON.parse(text) as {
      message?: string;
      errors?: (string | { message?: string; field?: string; code?: string })[] | null;
    };
    const details = (errors ?? []).map((one) =>
      typeof one === 'string' ? one : (one.message ?? [one.field, one.code].join(' is ')),
    );
    return [message, ...details].filter(Boolean).join(': ') || `status ${status}`;
  } catch {
    return `status ${status}`;
  }
}
