import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** `path` is what follows the service's own address, with the query. */
export type Service = (
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
) => Promise<void>;

export interface Loopback<Name> {
  port: number;
  urlOf(service: Name): string;
  close(): void;
}

/** A new connection into the sandbox costs a process, so the program is told to keep its own. */
const KEEP_ALIVE_MS = 600_000;

/** Serves one process. Any program on the machine can connect, so each address holds a secret. */
export async function serveOnLoopback<Name extends string>(
  services: Record<Name, Service>,
): Promise<Loopback<Name>> {
  const secret = randomBytes(24).toString('hex');
  const server = createServer({ noDelay: true, keepAliveTimeout: KEEP_ALIVE_MS });
  server.on('request', (request, response) => {
    const [, given, name = '', path = ''] = /^\/(\w+)\/(\w+)(.*)/.exec(request.url ?? '') ?? [];
    if (given !== secret || !Object.hasOwn(services, name)) response.writeHead(404).end();
    else services[name as Name](request, response, path).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    urlOf: (service) => `http://127.0.0.1:${port}/${secret}/${service}`,
    close: () => server.close().closeAllConnections(),
  };
}
