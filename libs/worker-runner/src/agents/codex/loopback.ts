import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';

type Serve = (incoming: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Where one Codex reaches the runner. Each address has a secret, since any user can connect. */
export interface Loopback {
  urls: { model: string; tools: string; executor: string };
  close(): void;
}

export async function openLoopback(services: {
  model: Serve;
  tools: Serve;
  executor: (socket: WebSocket) => void;
}): Promise<Loopback> {
  const [model, tools, executor] = [`/${randomUUID()}`, `/${randomUUID()}`, `/${randomUUID()}`];
  const routes = new Map([
    [`POST ${model}/responses`, services.model],
    [`POST ${tools}`, services.tools],
  ]);
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    const serve = routes.get(`${incoming.method} ${incoming.url}`);
    if (serve) serve(incoming, response).catch(() => response.destroy());
    else response.writeHead(incoming.url === tools ? 405 : 404).end();
  });
  const sockets = new WebSocketServer({ server, path: executor }).on('connection', (socket) =>
    services.executor(socket.on('error', () => undefined)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    urls: {
      model: `http://${host}${model}`,
      tools: `http://${host}${tools}`,
      executor: `ws://${host}${executor}`,
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
