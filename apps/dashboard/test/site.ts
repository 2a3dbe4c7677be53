import { once } from 'node:events';
import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { openLogs } from '@citadel/jsonl-logger';
import { writeProjects } from '@citadel/registry';
import { onCleanUp, scratchDir, until, writeFiles, type Files } from '@citadel/test-kit';
import { startServer, type ServerOptions } from '../src/server/server';

export const TOKEN = 'a-token-for-the-tests';

/** A server in this process, with the project `shop` and a clock for its logs. */
export async function startSite(files: Files = {}, options: Partial<ServerOptions> = {}) {
  const home = scratchDir();
  const dir = scratchDir(files);
  const stateDir = join(dir, 'state');
  const shop = { name: 'shop', dir, stateDir, registered: false, served: true };
  writeProjects(home, [shop]);
  const settings = {
    home,
    pidFile: join(home, 'bot.pid'),
    token: TOKEN,
    port: 0,
    pageDir: scratchDir({ 'index.html': '<h1>Page</h1>', 'assets/app.js': 'run()' }),
    builtinDir: fileURLToPath(new URL('../../../config', import.meta.url)),
    ...options,
  };
  let server = await startServer(settings);
  onCleanUp(() => server.close());
  const clock = { now: Date.now() };
  const logs = openLogs<any>(join(stateDir, 'logs'), { now: () => clock.now });
  onCleanUp(() => logs.close());

  async function open(path: string, more: RequestOptions = {}) {
    const headers = more.headers ?? { authorization: `Bearer ${TOKEN}` };
    const address = { host: '127.0.0.1', port: server.port, path, agent: false };
    const [response] = await once(request({ ...address, ...more, headers }).end(), 'response');
    return response as IncomingMessage;
  }

  async function get(path: string, more?: RequestOptions) {
    const response = await open(path, more);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  return {
    ...{ home, shop, stateDir, logs, clock, get },
    port: server.port,
    write: (more: Files) => writeFiles(dir, more),
    json: async (path: string) => JSON.parse((await get(path)).body),
    async restart(meanwhile: () => void) {
      await server.close();
      meanwhile();
      server = await startServer(settings);
    },
    async listen(lastId = '') {
      const headers = { authorization: `Bearer ${TOKEN}`, 'last-event-id': lastId };
      const client = eventsOf(await open('/api/events', { headers }));
      await until(client.overview);
      return client;
    },
  };
}

function eventsOf(response: IncomingMessage) {
  const events: { event: string; id: string; data: any }[] = [];
  let rest = '';
  response.setEncoding('utf8').on('error', () => undefined);
  response.on('data', (chunk) => {
    const blocks = (rest + chunk).split('\n\n');
    rest = blocks.pop();
    for (const block of blocks) {
      const [, event, id, data] = /^event: (.*)\nid: (.*)\ndata: (.*)$/s.exec(block);
      events.push({ event, id, data: JSON.parse(data) });
    }
  });
  const entries = () => events.filter(({ event }) => event === 'entry');
  return {
    response,
    entries,
    texts: () => entries().map(({ data }) => data.entry.text),
    lastId: () => events.at(-1).id,
    overview: () => events.findLast(({ event }) => event === 'projects')?.data,
  };
}
