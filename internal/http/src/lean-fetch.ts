import dns from 'node:dns';
import { request as http } from 'node:http';
import type { Agent, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { request as https } from 'node:https';
import type { LookupFunction } from 'node:net';
import { pipeline, Readable } from 'node:stream';
import { proxyFor } from './proxy';

export interface HttpRequest {
  method?: string;
  headers?: OutgoingHttpHeaders;
  body?: URLSearchParams | Uint8Array | ReadableStream<Uint8Array>;
  signal?: AbortSignal;
}

const ipv4First: LookupFunction = (host, options, done) =>
  dns.lookup(host, { ...options, order: 'ipv4first' }, done);

/**
 * By default Node gives each of a host's addresses 250 ms, too little for a slow link. With IPv4
 * first, the longer wait costs nothing on a network whose IPv6 is broken.
 */
const CONNECTING = { autoSelectFamilyAttemptTimeout: 5000, lookup: ipv4First };
/** How long a proxy may take to open a tunnel, and how long an idle one is kept. */
const TUNNEL_MS = 20_000;

const proxyAgents = new Map<string, Agent>();

/**
 * The part of `fetch` that Citadel needs, for all its requests. Node's own would double the bot's
 * memory, and ignores proxies. Gives up after `silenceMs` with no traffic, so a slow transfer is
 * never cut short.
 */
export async function leanFetch(address: string, request: HttpRequest, silenceMs: number) {
  const response = await openResponse(new URL(address), request, silenceMs);
  const bytes = Buffer.concat((await response.toArray()) as Buffer[]);
  const { statusCode: status = 0, headers } = response;
  return { status, headers, bytes, text: () => bytes.toString() };
}

/** The same with the body as a stream, through the proxy that `env` names. */
export async function openResponse(
  url: URL,
  request: HttpRequest,
  silenceMs: number,
  env = process.env,
): Promise<IncomingMessage> {
  const proxy = proxyFor(url, env);
  return proxy ? sendThrough(proxy, url, request, silenceMs) : send(url, request, silenceMs);
}

function send(url: URL, { body, ...options }: HttpRequest, silenceMs: number, agent?: Agent) {
  return new Promise<IncomingMessage>((resolve, reject) => {
    const open = url.protocol === 'https:' ? https : http;
    const request = open(url, { ...options, ...CONNECTING, agent, timeout: silenceMs }, resolve);
    request.on('error', reject);
    request.on('timeout', () => request.destroy(new Error(`no answer in ${silenceMs / 1000} s`)));
    // While a proxy is opening its tunnel, the request has no socket, and Node would report no abort.
    const { signal } = options;
    const onAbort = () => reject(signal?.reason as Error);
    signal?.addEventListener('abort', onAbort);
    request.on('close', () => signal?.removeEventListener('abort', onAbort));
    // The agent would pass a refused tunnel on as if the server had answered.
    request.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
      if (statusCode !== 200) reject(proxyRefusal(statusCode));
    });
    if (body instanceof URLSearchParams) request.end(body.toString());
    else if (body === undefined || body instanceof Uint8Array) request.end(body);
    else pipeline(Readable.fromWeb(body), request, (error) => error && reject(error));
  });
}

async function sendThrough(proxy: URL, url: URL, request: HttpRequest, silenceMs: number) {
  try {
    const response = await send(url, request, silenceMs, await agentFor(proxy, url));
    if (response.statusCode !== 407) return response;
    response.resume();
    throw proxyRefusal(407);
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- callers report the innermost cause alone
    throw new Error(`${reasonOf(error)}, at the proxy ${proxy.host}`);
  }
}

const proxyRefusal = (status: number) =>
  new Error(status === 407 ? 'the login is missing or wrong (407)' : `refused with ${status}`);

/** One agent for each proxy and protocol, so that connections are reused. Loaded only when needed. */
async function agentFor(proxy: URL, { protocol }: URL): Promise<Agent> {
  const ProxyAgent =
    protocol === 'https:'
      ? (await import('https-proxy-agent')).HttpsProxyAgent
      : (await import('http-proxy-agent')).HttpProxyAgent;
  const key = `${protocol} ${proxy.href}`;
  const agent =
    proxyAgents.get(key) ??
    new ProxyAgent(proxy, { ...CONNECTING, keepAlive: true, timeout: TUNNEL_MS });
  proxyAgents.set(key, agent);
  return agent;
}

/** Why a request failed, in the words of its innermost cause. */
export function reasonOf(error: unknown): string {
  // Node reports a host whose every address failed as a list, with no message of its own.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause ? reasonOf(error.cause) : error.message;
}
