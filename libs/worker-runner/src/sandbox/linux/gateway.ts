import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect, createServer, type LookupFunction, type Socket } from 'node:net';
import { pathToFileURL } from 'node:url';
import type { Env } from '../../settings';
import type { Boundary } from '../boundary';

/** The only way out of a sandbox: an HTTP proxy for hosts, and a relay for each open local port. */
export interface Gateway {
  /** As commands see them. */
  ports: number[];
  /** The variables that lead a command to the proxy. */
  variables: Record<string, string>;
  close(): void;
}

const USUAL_PROXY_PORT = 3128;
const LOCAL_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/;

/** Listens in `dir`, on a socket `port-<number>` for each port. */
export async function openGateway(
  dir: string,
  { hosts, localPorts, outerEnv }: Boundary,
  allowsHost: (host: string) => Promise<boolean>,
): Promise<Gateway> {
  const listed = hosts.flatMap((host) => LOCAL_HOST.exec(host)?.[1] ?? []).map(Number);
  const local = new Set([...localPorts, ...listed]);
  let proxyPort = USUAL_PROXY_PORT;
  while (local.has(proxyPort)) proxyPort += 1;
  const ports = [proxyPort, ...local];

  let proxy: ReturnType<typeof createProxy> | undefined;
  const clients = new Set<Socket>();
  function serve(port: number, client: Socket): void {
    clients.add(client);
    client.on('error', () => undefined).on('close', () => clients.delete(client));
    if (port !== proxyPort) return relay(client, port);
    (proxy ??= createProxy(hosts, outerEnv, allowsHost)).then(
      (server) => server.emit('connection', client),
      () => client.destroy(),
    );
  }

  // A socket's path may have 107 bytes, and the folder's may have more.
  const folder = openSync(dir, 'r');
  const servers = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (client) => serve(port, client)).listen(
      `/proc/self/fd/${folder}/port-${port}`,
    ),
  );
  function close() {
    for (const server of servers) server.close();
    for (const client of clients) client.destroy();
    closeSync(folder);
  }
  await Promise.all(servers.map((server) => once(server, 'listening'))).catch((error: unknown) => {
    close();
    throw error;
  });
  return { ports, variables: proxyVariables(proxyPort, outerEnv), close };
}

const bothLoopbacks: LookupFunction = (_name, _options, found) =>
  found(null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);

function relay(client: Socket, port: number): void {
  const server = connect({
    port,
    lookup: bothLoopbacks,
    autoSelectFamily: true,
    allowHalfOpen: true,
    noDelay: true,
  });
  server.on('error', () => client.destroy());
  client.on('close', () => server.destroySoon());
  client.pipe(server).pipe(client);
}

function proxyVariables(port: number, { JAVA_TOOL_OPTIONS = '' }: Env): Record<string, string> {
  const inBothCases = (name: string, value: string) => ({
    [name]: value,
    [name.toLowerCase()]: value,
  });
  const url = `http://127.0.0.1:${port}`;
  const forJava = ['http', 'https'].map(
    (scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`,
  );
  const forMaven = '-Daether.connector.http.useSystemProperties=true';
  return {
    ...inBothCases('HTTP_PROXY', url),
    ...inBothCases('HTTPS_PROXY', url),
    ...inBothCases('ALL_PROXY', url),
    ...inBothCases('NO_PROXY', 'localhost,127.0.0.1,::1'),
    JAVA_TOOL_OPTIONS: [JAVA_TOOL_OPTIONS, ...forJava, forMaven].join(' ').trim(),
  };
}

interface ProxyParts {
  'http-proxy': typeof import('@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js');
  'parent-proxy': typeof import('@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js');
  'domain-pattern': typeof import('@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js');
  'resolved-address-guard': typeof import('@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js');
}

function load<Name extends keyof ProxyParts>(name: Name): Promise<ProxyParts[Name]> {
  const entry = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime');
  return import(new URL(`sandbox/${name}.js`, pathToFileURL(entry)).href) as Promise<
    ProxyParts[Name]
  >;
}

/** The sandbox runtime's proxy. It is loaded on first use, which most commands never make. */
async function createProxy(
  hosts: string[],
  env: Env,
  allowsHost: (host: string) => Promise<boolean>,
) {
  const { createHttpProxyServer } = await load('http-proxy');
  const { canonicalizeHost, isValidHost, resolveParentProxy } = await load('parent-proxy');
  const { matchesDomainPatternWithPort: matches } = await load('domain-pattern');
  const { createResolvedAddressGuard } = await load('resolved-address-guard');
  const addresses = createResolvedAddressGuard({ allowedDomains: hosts });
  const http = env.HTTP_PROXY ?? env.http_proxy ?? '';
  const https = env.HTTPS_PROXY ?? env.https_proxy ?? http;
  return createHttpProxyServer({
    filter(port, host) {
      if (!isValidHost(host)) return false;
      const name = canonicalizeHost(host) ?? host;
      return hosts.some((pattern) => matches(name, port, pattern)) || allowsHost(host);
    },
    lookupFor: (port) => addresses.lookupFor(port),
    parentProxy: resolveParentProxy({ http, https, noProxy: env.NO_PROXY ?? env.no_proxy ?? '' }),
  });
}
