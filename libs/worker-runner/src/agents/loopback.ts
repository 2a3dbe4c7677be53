import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** `path` is what follows the service's own address, with the query. */
export type Service = (
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
) => Promise<void>;

export interface Loopback {
  server: Server;
  port: number;
  urlOf: (service: string) => string;
  close: () => void;
}

/** A new connection out of a sandbox costs a process, so the agent is told to keep its own. */
const KEEP_ALIVE_MS = 600_000;

/** Serves one process. Any program on the machine can connect, so each address holds a secret. */
export async function serveOnLoopback(services: Record<string, Service>): Promise<Loopback> {
  const secret = randomBytes(24).toString('hex');
  const server = createServer({ noDelay: true, keepAliveTimeout: KEEP_ALIVE_MS });
  server.on('request', (request, response) => {
    const [, given, name = '', path = ''] = /^\/(\w+)\/(\w+)(.*)/.exec(request.url ?? '') ?? [];
    const serve = given === secret && Object.hasOwn(services, name) && services[name];
    if (serve) serve(request, response, path).catch(() => response.destroy());
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    server,
    port,
    urlOf: (service) => `http://127.0.0.1:${port}/${secret}/${service}`,
    close: () => server.close().closeAllConnections(),
  };
}
