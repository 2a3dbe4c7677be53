import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { WebSocketServer } from 'ws';
import type { Loopback } from '../loopback';
import { commandHandlers, type CommandParts } from './commands';
import { fileHandlers, type FileParts } from './files';
import { Rpc } from './rpc';

export interface Executor {
  /** For `CODEX_EXEC_SERVER_URL`, with which Codex has no other way to files and commands. */
  url: string;
  close(): void;
}

/**
 * Stands in for `codex exec-server`, so that the runner judges and confines each command and each
 * use of a file. What Codex asks beyond these methods fails.
 */
export function serveAsExecutor(
  { server, port }: Pick<Loopback, 'server' | 'port'>,
  parts: FileParts & Omit<CommandParts, 'notify'>,
): Executor {
  const environmentInfo = {
    shell: { name: 'bash', path: '/bin/bash' },
    cwd: pathToFileURL(parts.policy.cwd).href,
    platformOs: process.platform === 'darwin' ? 'macos' : 'linux',
  };
  // Any program on the machine can connect, so the path is a secret.
  const path = `/${randomUUID()}`;
  const sockets = new WebSocketServer({ server, path }).on('connection', (socket) => {
    const rpc: Rpc = new Rpc((text) => socket.send(text), {
      initialize: () => ({ sessionId: randomUUID(), environmentInfo }),
      'environment/info': () => environmentInfo,
      ...commandHandlers({ ...parts, notify: (method, params) => rpc.notify(method, params) }),
      ...fileHandlers(parts),
    });
    socket.on('message', (data: Buffer) => rpc.receive(data.toString()));
    socket.on('error', () => undefined); // Codex has gone, and its exit says more.
  });
  return {
    url: `ws://127.0.0.1:${port}${path}`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}
