import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request, type IncomingMessage } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { onCleanUp, scratchDir } from './scratch';

const LOGIN = { user: 'owner', password: 'p@ss/word of the proxy' };
const AUTHORIZATION = `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`;

/**
 * An HTTP proxy on loopback that wants a login. `servers` maps names under `.citadel.test`, which
 * no DNS knows, to plain servers on loopback. It gives them TLS in a tunnel, and refuses any other host.
 */
export async function startProxy(servers: Record<string, string>) {
  const { certFile, ...identity } = makeCertificate();
  /** `CONNECT host` for each tunnel, and `POST host` or the like for each forwarded request. */
  const requests: string[] = [];
  const tunnels = new Set<Socket>();

  /** The port to pass a request on to, or the status to refuse it with. */
  function route({ method, headers }: IncomingMessage): { port: number } | { status: number } {
    if (headers['proxy-authorization'] !== AUTHORIZATION) return { status: 407 };
    const host = headers.host?.replace(/:\d+$/, '') ?? '';
    const server = servers[host];
    if (!server) return { status: 403 };
    requests.push(`${method ?? ''} ${host}`);
    return { port: Number(new URL(server).port) };
  }

  const proxy = createServer((incoming, response) => {
    const to = route(incoming);
    if ('status' in to) return void response.writeHead(to.status).end();
    const { method, headers } = incoming;
    const path = new URL(incoming.url ?? '').pathname;
    const onward = request(
      { host: '127.0.0.1', port: to.port, path, method, headers },
      (answer) => {
        answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
      },
    );
    incoming.pipe(onward).on('error', () => response.destroy());
  });
  proxy.on('connect', (incoming: IncomingMessage, socket: Socket) => {
    tunnels.add(socket.on('error', () => undefined));
    const to = route(incoming);
    if ('status' in to) return void socket.end(`HTTP/1.1 ${to.status} Refused\r\n\r\n`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const secure = new TLSSocket(socket, { isServer: true, ...identity });
    pipeline(secure, connect(to.port, '127.0.0.1'), secure, () => undefined);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => {
    for (const tunnel of tunnels) tunnel.destroy();
    proxy.close().closeAllConnections();
  });

  const host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const url = `http://${LOGIN.user}:${encodeURIComponent(LOGIN.password)}@${host}`;
  return { host, url, certFile, requests };
}

/** An HTTPS reverse proxy on loopback before the server on `port`, as a tunnel is. */
export async function startReverseProxy(port: number) {
  let refused: RegExp | undefined;
  const proxy = createSecureServer(makeCertificate(), (incoming, response) => {
    const { method, url: path = '' } = incoming;
    if (refused?.test(path)) return void response.writeHead(502).end('Bad gateway');
    const headers = { ...incoming.headers, 'x-forwarded-proto': 'https' };
    const onward = request({ host: '127.0.0.1', port, path, method, headers }, (answer) => {
      pipeline(
        answer,
        response.writeHead(answer.statusCode ?? 502, answer.headers),
        () => undefined,
      );
    });
    incoming.pipe(onward).on('error', () => response.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => proxy.close().closeAllConnections());

  return {
    port: (proxy.address() as AddressInfo).port,
    /** Cuts all connections, and from now on answers the paths that match with a 502. */
    refuse(paths: RegExp | undefined): void {
      refused = paths;
      if (paths) proxy.closeAllConnections();
    },
  };
}

function makeCertificate() {
  const dir = scratchDir();
  const [keyFile, certFile] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
  const how = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=*.citadel.test'.split(' ');
  execFileSync('openssl', [...how, '-keyout', keyFile, '-out', certFile], { stdio: 'pipe' });
  return { key: readFileSync(keyFile), cert: readFileSync(certFile), certFile };
}
