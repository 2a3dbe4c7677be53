import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { badRequest, type Json, Refusal, type TelegramCall, type Upload } from './shapes';

/** In a form, every other parameter is JSON. */
const STRINGS = /^(text|caption|action|parse_mode|file_id|callback_query_id|document|photo)$/;

/** Decodes a request in any of the Bot API's encodings, once its token has passed. */
export async function readCall(request: IncomingMessage, token: string): Promise<TelegramCall> {
  const at = performance.now();
  const body = await buffer(request);
  const url = new URL(request.url ?? '/', 'http://localhost');
  const [, isFile, given, method] = /^(\/file)?\/bot([^/]*)\/(.+)$/.exec(url.pathname) ?? [];
  if (!given || !method) throw new Refusal(404, 'Not Found');
  if (!/^\d+:./.test(given)) throw new Refusal(401, 'Unauthorized: invalid token specified');
  if (given !== token) throw new Refusal(401, 'Unauthorized');
  if (isFile) return { method: 'download', params: { file_id: method.replace('files/', '') }, at };

  const type = request.headers['content-type'] ?? '';
  if (type.includes('json')) return { method, params: JSON.parse(String(body)) as Json, at };
  const fields = type.startsWith('multipart/')
    ? await multipartFields(body, type)
    : new Map([...url.searchParams, ...new URLSearchParams(String(body))]);
  const params: Json = {};
  for (const [name, value] of fields) {
    if (typeof value !== 'string') params[name] ??= value;
    else if (!STRINGS.test(name)) params[name] = parseField(name, value, fields);
    else params[name] = (value.startsWith('attach://') && fields.get(value.slice(9))) || value;
  }
  return { method, params, at };
}

function parseField(name: string, value: string, fields: Map<string, string | Upload>): unknown {
  const withUploads = (key: string, inner: unknown) =>
    (key === 'media' && fields.get(String(inner).replace('attach://', ''))) || inner;
  try {
    return JSON.parse(value, withUploads);
  } catch {
    throw badRequest(`can't parse ${name} JSON object`);
  }
}

async function multipartFields(body: Buffer, type: string) {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the body is in memory already
  const form = await new Response(body, { headers: { 'content-type': type } }).formData();
  const fields = new Map<string, string | Upload>();
  for (const [name, value] of form) {
    if (typeof value === 'string') fields.set(name, value);
    else fields.set(name, { name: value.name, bytes: Buffer.from(await value.arrayBuffer()) });
  }
  return fields;
}
