import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onCleanUp } from './scratch';

/** A project's server for previews: `node serve.cjs` answers `/a` with `a.html`, on `PORT`. */
export const SITE = {
  'serve.cjs': `require('node:http').createServer(({ url }, response) => {
  require('node:fs').readFile((url.slice(1) || 'index') + '.html', (error, page) => {
    response.writeHead(error ? 404 : 200, { 'content-type': 'text/html' }).end(page ?? 'Not found');
  });
}).listen(process.env.PORT);
`,
};

/** A server of the owner's on a free port, which notes each path that it is asked for. */
export async function startOwnersServer(): Promise<{ port: number; asked: string[] }> {
  const asked: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    asked.push(url);
    response.end("The owner's page");
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onCleanUp(() => server.close());
  return { port: (server.address() as AddressInfo).port, asked };
}
