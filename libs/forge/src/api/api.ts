import { endpoint } from '@octokit/endpoint';
import { ForgeError } from '../forge-error';
import { Connection, isJson, type Login } from './connection';
import type { Answer, Outgoing, Transport } from './transport';

/** Where a repository is, and how to get in. */
export interface Site {
  kind: 'github' | 'gitea';
  apiUrl: string;
  webUrl: string;
  owner: string;
  repo: string;
  login: Login;
}

type Parameters = Record<string, unknown>;

export const REPO = '/repos/{owner}/{repo}';
/** The most that each gives by default. */
const PAGE = { github: { per_page: 100 }, gitea: { limit: 50 } };

/** Octokit's routes, on a `Connection`. Gitea's API follows GitHub's closely enough to share them. */
export class Api {
  readonly #connection: Connection;

  constructor(
    readonly site: Site,
    transport: Transport,
  ) {
    this.#connection = new Connection(site.apiUrl, site.login, transport);
  }

  /** `route` is such as `GET /repos/{owner}/{repo}`, where these two are filled in. */
  async send(route: string, parameters: Parameters = {}): Promise<Answer> {
    const { apiUrl: baseUrl, owner, repo } = this.site;
    const { url, method, headers, body } = endpoint(route, {
      baseUrl,
      ...(route.includes(REPO) && { owner, repo }),
      ...parameters,
    }) as Omit<Outgoing, 'body'> & { url: string; body?: object };
    const request = { method, headers, body: body ? JSON.stringify(body) : undefined };
    return this.#connection.send(url, request);
  }

  async json<T>(route: string, parameters?: Parameters): Promise<T> {
    return this.parse(await this.send(route, parameters)) as T;
  }

  parse(answer: Answer): unknown {
    try {
      if (isJson(answer)) return JSON.parse(answer.text);
    } catch {
      // An answer that was cut short is of no more use than a proxy's page.
    }
    throw new ForgeError(
      'UNAVAILABLE',
      `${this.site.apiUrl} did not answer as a forge does.`,
      'Check the address and any proxy, and try again.',
    );
  }

  /** Every page of a list. `key` names the list where the answer is an object. */
  async list<T>(route: string, parameters: Parameters = {}, key?: string): Promise<T[]> {
    const size = PAGE[this.site.kind];
    const all: T[] = [];
    for (let page = 1; ; page++) {
      const answer = await this.send(route, { ...parameters, ...size, page });
      const data = this.parse(answer);
      const items = ((key ? (data as Parameters)[key] : data) ?? []) as T[];
      all.push(...items);
      const { link = '', 'x-total-count': total } = answer.headers;
      // A full page that is unchanged comes from memory, with headers that know of no next one.
      const isFull = Object.values(size).includes(items.length);
      const goesOn = link.includes('rel="next"') || all.length < Number(total) || isFull;
      if (!goesOn || items.length === 0) return all;
    }
  }
}
