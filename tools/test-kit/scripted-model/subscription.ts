import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { json } from 'node:stream/consumers';
import { onCleanUp, scratchDir, writeFiles } from '../scratch';
import { sendJson } from './dialect';

const CREDENTIALS = '.claude/.credentials.json';
const HOSTS = ['platform.claude.com', 'api.anthropic.com'];
const SCOPES = ['user:inference', 'user:profile'];
const HOUR_S = 3600;

export interface Subscription {
  /** Goes on top of the scripted model's environment. */
  env: Record<string, string | undefined>;
  /** The paths that Claude Code asked for, oldest first. */
  requests: string[];
  /** Awaited after the old refresh token is revoked, and before the new one is sent. */
  onRefresh: () => unknown;
  /** Whether the stored refresh token is the one that the server takes. */
  isLoggedIn(): boolean;
}

function selfSigned() {
  const dir = scratchDir();
  const names = `subjectAltName=${HOSTS.map((host) => `DNS:${host}`).join()}`;
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert';
  execFileSync('openssl', [...request.split(' '), '-addext', names], { cwd: dir, stdio: 'pipe' });
  const file = join(dir, 'cert');
  return { file, cert: readFileSync(file), key: readFileSync(join(dir, 'key')) };
}

/**
 * Stores a dummy subscription login in `home`, and plays Anthropic's account servers for it. Their
 * addresses are fixed in Claude Code, so this is a proxy that answers every request itself.
 */
export async function startSubscription(home: string, { expired = false } = {}) {
  let rotations = 0;
  const refreshToken = () => `dummy-refresh-${rotations}`;
  const login = {
    accessToken: 'dummy-access',
    refreshToken: refreshToken(),
    expiresAt: Date.now() + (expired ? -1000 : 1000) * HOUR_S,
    scopes: SCOPES,
    subscriptionType: 'max',
  };
  writeFiles(home, { [CREDENTIALS]: { claudeAiOauth: login } });

  async function refresh(incoming: IncomingMessage, response: ServerResponse) {
    const { refresh_token: given } = (await json(incoming)) as { refresh_token: string };
    if (given !== refreshToken()) {
      sendJson(response, 400, { error: 'invalid_grant' });
      return;
    }
    rotations += 1;
    const tokens = { access_token: `dummy-access-${rotations}`, refresh_token: refreshToken() };
    await subscription.onRefresh();
    sendJson(response, 200, { ...tokens, expires_in: HOUR_S, scope: SCOPES.join(' ') });
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const path = incoming.url?.split('?')[0] ?? '';
    subscription.requests.push(path);
    if (path === '/v1/oauth/token') return refresh(incoming, response);
    sendJson(response, path === '/api/oauth/usage' ? 200 : 404, {});
  }

  const { file, ...tls } = selfSigned();
  const accounts = createTlsServer(tls, (incoming, response) => {
    serve(incoming, response).catch(() => response.destroy());
  });
  const tunnels: Duplex[] = [];
  const proxy = createServer().on('connect', (_, socket) => {
    tunnels.push(socket);
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    accounts.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => {
    for (const socket of tunnels) socket.destroy();
    proxy.close();
  });

  const subscription: Subscription = {
    env: {
      HOME: home,
      ANTHROPIC_API_KEY: undefined,
      // With this set, Claude Code would never ask for the plan's usage.
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: undefined,
      HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
      NO_PROXY: '127.0.0.1',
      NODE_EXTRA_CA_CERTS: file,
    },
    requests: [],
    onRefresh: () => undefined,
    isLoggedIn: () => readFileSync(join(home, CREDENTIALS), 'utf8').includes(`"${refreshToken()}"`),
  };
  return subscription;
}
