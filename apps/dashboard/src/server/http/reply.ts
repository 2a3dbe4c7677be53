import type { ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { LogError } from '@citadel/jsonl-logger';
import { messageOf } from '@citadel/plain-text';
import { ERROR_STYLE_SOURCE, errorPage } from './error-page';

const POLICY = [
  "default-src 'none'",
  `style-src 'self' ${ERROR_STYLE_SOURCE}`,
  ...['script', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((name) => `${name} 'none'`),
];

export const SECURITY_HEADERS = new Map([
  ['Content-Security-Policy', POLICY.join('; ')],
  ['Cross-Origin-Opener-Policy', 'same-origin'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Referrer-Policy', 'no-referrer'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
]);

const WORTH_COMPRESSING_BYTES = 1024;

/** A request that cannot be served. The message is shown to whoever made it. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** An answer of the API that is not JSON. */
export class FileAnswer {
  constructor(
    readonly type: string,
    readonly bytes: Buffer,
  ) {}
}

export async function send(response: ServerResponse, type: string, body: Buffer): Promise<void> {
  const accepted = response.req.headers['accept-encoding']?.includes('gzip');
  const compress = accepted && body.length > WORTH_COMPRESSING_BYTES;
  const bytes = compress ? await promisify(gzip)(body) : body;
  if (compress) response.setHeader('Content-Encoding', 'gzip');
  response.setHeader('Content-Type', type).setHeader('Vary', 'Accept-Encoding').end(bytes);
}

export function sendJson(response: ServerResponse, value: unknown): Promise<void> {
  return send(response, 'application/json; charset=utf-8', Buffer.from(JSON.stringify(value)));
}

/** A page for a person at a browser, and `{error}` for a program. */
export async function sendError(response: ServerResponse, error: unknown): Promise<void> {
  if (response.headersSent) return void response.destroy();
  response.statusCode = statusOf(error);
  const message = messageOf(error);
  if (!response.req.headers.accept?.includes('text/html')) {
    return sendJson(response, { error: message });
  }
  return send(
    response,
    'text/html; charset=utf-8',
    Buffer.from(errorPage(response.statusCode, message)),
  );
}

function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  return error instanceof LogError && error.code.startsWith('bad-') ? 400 : 500;
}
