import type { IncomingMessage, ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { openResponse, reasonOf } from '@citadel/http';
import type { Tokens } from '../../run';
import type { Env } from '../../settings';
import type { LiveRun } from './live-run';
import type { Login } from './login';
import { failed, type Refusal } from './outcome';

/** Codex keeps a thread's first instructions for good. So it gets these, and the relay swaps them. */
export const STAND_IN = '<citadel_instructions/>';

/** Codex gives up sooner. */
const SILENCE_MS = 600_000;

interface Parts {
  login: Login;
  env: Env;
  instructions: string;
  run: LiveRun;
  heard: () => void;
}

interface Usage {
  input_tokens?: number;
  input_tokens_details?: { cached_tokens?: number };
  output_tokens?: number;
}

function parsed<T>(text: string): Partial<T> {
  try {
    return { ...(JSON.parse(text) as T) };
  } catch {
    return {};
  }
}

function tokensIn(line: string): Tokens | undefined {
  if (!line.startsWith('data:') || !line.includes('"usage"')) return undefined;
  const usage = parsed<{ response: { usage?: Usage } }>(line.slice('data:'.length)).response?.usage;
  if (!usage) return undefined;
  const cached = usage.input_tokens_details?.cached_tokens ?? 0;
  return { input: (usage.input_tokens ?? 0) - cached, cached, output: usage.output_tokens ?? 0 };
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
export async function relay(incoming: IncomingMessage, response: ServerResponse, parts: Parts) {
  const { login, run } = parts;
  const gone = new AbortController();
  response.on('close', () => response.writableFinished || gone.abort());
  const body = withInstructions(await buffer(incoming), parts.instructions);
  if (login.kind === 'none') return run.stopAs(failed('not-logged-in'));
  // Codex hangs up when the interrupt reaches it. An answer would have it try again.
  if (!(await run.mayAsk())) return;

  function refuse(refusal: Refusal, text: string, headers = {}) {
    run.answered(refusal);
    // Only a login can be renewed, and Codex would go on trying a key.
    if (refusal.status === 401 && login.kind === 'key') run.stopAs(failed('bad-key'));
    else response.writeHead(refusal.status, headers).end(text);
  }

  const url = new URL(`${login.baseUrl}/responses`);
  const sent = { ...incoming.headers, host: url.host, 'content-length': body.length };
  if (login.kind === 'key') sent.authorization = `Bearer ${login.key}`;
  const request = { method: 'POST', headers: sent, body, signal: gone.signal };
  const answer = await openResponse(url, request, SILENCE_MS, parts.env).catch((error: unknown) => {
    refuse({ status: 502, message: `the API cannot be reached: ${reasonOf(error)}` }, '');
  });
  if (!answer) return;
  const { statusCode: status = 502, headers } = answer;
  if (status !== 200) {
    const text = (await buffer(answer)).toString();
    const { error } = parsed<{ error: Omit<Refusal, 'status'> }>(text);
    return refuse({ ...error, status }, text, headers);
  }
  run.answered('accepted');
  createInterface(answer)
    .on('error', () => undefined)
    .on('line', (line) => {
      parts.heard();
      const tokens = tokensIn(line);
      if (tokens) run.spent(tokens);
    });
  pipeline(answer, response.writeHead(status, headers), () => undefined);
}
