import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Projects } from './files/projects';
import { admit, type Access } from './http/access';
import { openPage } from './http/page';
import { FileAnswer, HttpError, SECURITY_HEADERS, send, sendError, sendJson } from './http/reply';
import { answerApi } from './http/routes';
import { streamEvents } from './stream/events';

/** `Last-Event-ID` grows with the number of projects and workers. */
const MAX_HEADER_BYTES = 128 * 1024;

export interface ServerOptions extends Access {
  /** The folder that holds `projects.json`. */
  home: string;
  /** Holds the process id of the bot's latest start. */
  pidFile: string;
  /** 0 picks a free one. */
  port: number;
  /** The built page. */
  pageDir: string;
  /** Citadel's own config folder. */
  builtinDir: string;
}

/** Serves the page and its API on loopback. */
export async function startServer(options: ServerOptions) {
  const projects = new Projects(options.home, options.builtinDir, options.pidFile);
  const sendPage = openPage(options.pageDir);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(SECURITY_HEADERS);
    const url = admit(request, response, options);
    if (!url) return;
    if (url.pathname === '/api/events') return streamEvents(projects, url, response);
    const [first, ...path] = segmentsOf(url);
    if (first !== 'api') return sendPage(url.pathname, response);
    const body = await answerApi(projects, path, url.searchParams);
    await (body instanceof FileAnswer
      ? send(response, body.type, body.bytes)
      : sendJson(response, body));
  }

  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES }, (request, response) => {
    answer(request, response).catch((error: unknown) => sendError(response, error));
  });
  await once(server.listen(options.port, '127.0.0.1'), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      projects.close();
      await closed;
    },
  };
}

function segmentsOf({ pathname }: URL): string[] {
  try {
    return pathname.split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    throw new HttpError(400, 'The address has a broken % escape.');
  }
}
