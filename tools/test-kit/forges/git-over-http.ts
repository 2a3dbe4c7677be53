import { spawn } from 'node:child_process';
import type { IncomingMessage } from 'node:http';
import { GIT_ENV, PASSWORD } from './driver';

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
}

/** Serves the repositories under `root` with git's own CGI program, to whoever has the password. */
export async function serveGit(
  root: string,
  { method, headers }: IncomingMessage,
  url: URL,
  body: Buffer,
): Promise<Reply> {
  const [user, password] = atob(headers.authorization?.split(' ')[1] ?? '').split(':');
  if (password !== PASSWORD)
    return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' } };
  const env = {
    ...GIT_ENV,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: user,
    REQUEST_METHOD: method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
  };
  const backend = spawn('git', ['http-backend'], { env });
  backend.stdin.on('error', () => undefined).end(body);
  const output = Buffer.concat((await backend.stdout.toArray()) as Buffer[]);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...rest } = Object.fromEntries(
    lines.map((line) => line.split(': ')),
  ) as Record<string, string>;
  return { status: parseInt(Status), headers: rest, body: output.subarray(end + 4) };
}
