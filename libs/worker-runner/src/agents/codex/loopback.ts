import { WebSocketServer, type WebSocket } from 'ws';
import { serveOnLoopback, type Service } from '../loopback';

/** Where one Codex reaches the runner. */
export interface Loopback {
  urls: { model: string; tools: string; executor: string };
  close(): void;
}

export async function openLoopback(services: {
  model: Service;
  tools: Service;
  executor: (socket: WebSocket) => void;
}): Promise<Loopback> {
  const { server, urlOf, close } = await serveOnLoopback({
    tools: services.tools,
    async model(incoming, response, path) {
      if (`${incoming.method} ${path}` !== 'POST /responses') response.writeHead(404).end();
      else await services.model(incoming, response, path);
    },
  });
  const executor = urlOf('executor').replace(/^http/, 'ws');
  const sockets = new WebSocketServer({ server, path: new URL(executor).pathname });
  sockets.on('connection', (socket) => services.executor(socket.on('error', () => undefined)));
  return {
    urls: { model: urlOf('model'), tools: urlOf('tools'), executor },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      close();
    },
  };
}
