import type { IncomingMessage, ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { openResponse, reasonOf } from '@citadel/http';
import { sections } from '@citadel/plain-text';
import type { Tokens } from '../../run';
import type { BuiltInHost } from '../agent';
import type { Service } from '../loopback';
import { tokensOfCall } from '../spending';
import type { LiveRun } from './live-run';
import type { Login } from './login';
import { failed, type Refusal } from './outcome';

/** Codex keeps a thread's first instructions for good. So it gets these, and the relay swaps them. */
export const STAND_IN = '<citadel_instructions/>';

/** Codex reports a script that goes on in the background only to the model, and cannot end it. */
const STILL_RUNNING = 'Script running with cell ID';

const SILENCE_MS = 600_000;

interface Parts {
  login: Login;
  host: Pick<BuiltInHost, 'env' | 'heard'>;
  instructions: string;
  /** Throws between runs. */
  run: () => LiveRun;
}

interface Usage {
  input_tokens?: number;
  input_tokens_details?: { cached_tokens?: number };
  output_tokens?: number;
}

interface StreamEvent {
  type: string;
  item?: { type: string };
  response?: { usage?: Usage };
}

function parsed<T>(text: string): Partial<T> {
  try {
    return { ...(JSON.parse(text) as T) };
  } catch {
    return {};
  }
}

function tokensOf({ input_tokens: sent = 0, input_tokens_details, output_tokens }: Usage): Tokens {
  const cached = input_tokens_details?.cached_tokens ?? 0;
  return { input: sent - cached, cached, output: output_tokens ?? 0 };
}

/** Reads a line of the model's stream, ahead of Codex, and counts the bytes of its whole items. */
function overhear(line: string, run: LiveRun, bytes: { sent: number; received: number }): void {
  if (!/^data:.*"response\.(completed|output_item\.done)"/.test(line)) return;
  const { type, item, response } = parsed<StreamEvent>(line.slice('data:'.length));
  if (item) bytes.received += line.length;
  if (item?.type === 'message') run.expectWords();
  if (type === 'response.completed') {
    run.modelAnswered(tokensOfCall(tokensOf(response?.usage ?? {}), bytes));
  }
}

function countIn(body: Buffer, words: string): number {
  let count = 0;
  for (let at = body.indexOf(words); at >= 0; at = body.indexOf(words, at + 1)) count++;
  return count;
}

function withInstructions(body: Buffer, instructions: string): Buffer {
  const standIn = JSON.stringify(STAND_IN);
  const at = body.indexOf(standIn);
  if (at < 0) return body;
  const own = Buffer.from(JSON.stringify(instructions));
  return Buffer.concat([body.subarray(0, at), own, body.subarray(at + standIn.length)]);
}

/**
 * Passes one of Codex's requests on to the model. Codex has no hook between two requests, so this
 * is where a run is held to its turns, its budget and a pause.
 */
export const relay =
  (parts: Parts): Service =>
  async (incoming, response, path) => {
    if (path === '/responses') await passOn(incoming, response, parts);
    else response.writeHead(404).end();
  };

async function passOn(incoming: IncomingMessage, response: ServerResponse, parts: Parts) {
  const { login, host } = parts;
  const run = parts.run();
  const gone = new AbortController();
  response.on('close', () => response.writableFinished || gone.abort());
  const body = withInstructions(await buffer(incoming), sections(parts.instructions, run.reminder));
  run.countLeftScripts(countIn(body, STILL_RUNNING));
  if (login.kind === 'none') {
    run.stopAs(failed('not-logged-in'));
    return;
  }
  // Codex hangs up when the interrupt reaches it. An answer would have it try again.
  if (!(await run.mayAsk())) return;

  function refuse(refusal: Refusal, text: string, headers = {}) {
    run.refusal = refusal;
    // Only a login can be renewed, and Codex would go on trying a key.
    if (refusal.status === 401 && login.kind === 'key') run.stopAs(failed('bad-key'));
    else response.writeHead(refusal.status, headers).end(text);
  }

  const url = new URL(`${login.baseUrl}/responses`);
  const sent = { ...incoming.headers, host: url.host, 'content-length': body.length };
  if (login.kind === 'key') sent.authorization = `Bearer ${login.key}`;
  const request = { method: 'POST', headers: sent, body, signal: gone.signal };
  const answer = await openResponse(url, request, SILENCE_MS, host.env).catch((error: unknown) => {
    refuse({ status: 502, message: `the API cannot be reached: ${reasonOf(error)}` }, '');
  });
  if (!answer) return;
  const { statusCode: status = 502, headers } = answer;
  delete headers['content-length'];
  if (status !== 200) {
    const said = (await buffer(answer)).toString();
    // Some errors quote the key.
    const text = login.kind === 'key' ? said.replaceAll(login.key, '[key]') : said;
    const { error } = parsed<{ error: Omit<Refusal, 'status'> }>(text);
    const waitS = status === 429 ? Number(headers['retry-after']) : 0;
    const resets_at = waitS ? Date.now() / 1000 + waitS : undefined;
    refuse({ resets_at, ...error, status }, text, headers);
    return;
  }
  run.refusal = undefined;
  const bytes = { sent: body.length, received: 0 };
  createInterface(answer)
    .on('error', () => undefined)
    .on('line', (line) => {
      host.heard();
      overhear(line, run, bytes);
    });
  pipeline(answer, response.writeHead(status, headers), () => undefined);
}
