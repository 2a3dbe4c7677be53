import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { openResponse, reasonOf } from '@citadel/http';
import type { RunFailure, Tokens } from '../../run';
import type { Env } from '../../settings';
import type { Progress } from '../agent';
import type { Service } from '../loopback';
import { tokensOfCall } from '../spending';
import type { AcpRecipe, ApiRefusal } from './recipe';
import { failureFrom, retryDelay } from './refusals';

/** The run that a call to the model belongs to. */
export interface Watcher {
  /** Asked before each turn is sent. On a no, the program gets an error, and so ends its prompt. */
  admitsTurn(): Promise<boolean>;
  isPaused(): boolean;
  used(tokens: Tokens): void;
  emit(event: Progress): void;
  /** A turn has failed for good. The program is not told, or it would drop the prompt from its history. */
  failed(failure: RunFailure): void;
}

const SILENCE_MS = 600_000;
const KEPT_END = 8000;
/** These describe the program's own connection. Without the last, the answer is plain text. */
const NOT_PASSED_ON = ['host', 'connection', 'transfer-encoding', 'accept-encoding'];

/** A status that no program tries again. */
function turnAway(response: ServerResponse, message: string): void {
  response.writeHead(400, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { code: 400, message } }));
}

/** Passes a program's calls on to its model, with the key that the program does not have. */
export function forwarder(
  recipe: AcpRecipe,
  { key, env }: { key: string; env: Env },
  watcher: () => Watcher | undefined,
): Service {
  const { api } = recipe;

  async function send(url: URL, request: IncomingMessage, body: Buffer, signal: AbortSignal) {
    const passed = Object.entries(request.headers).filter(
      ([name]) => !NOT_PASSED_ON.includes(name),
    );
    const headers = { ...Object.fromEntries(passed), ...api.headersFor(key) };
    try {
      const answer = await openResponse(
        url,
        { method: 'POST', headers, body, signal },
        SILENCE_MS,
        env,
      );
      return answer.statusCode === 200 ? answer : await refusalIn(answer, key);
    } catch (error) {
      signal.throwIfAborted();
      return { status: 502, body: `${url.host} was not reached: ${reasonOf(error)}` };
    }
  }

  /** Resolves to the tokens that the answer names, and its length. */
  async function relay(answer: IncomingMessage, response: ServerResponse) {
    response.writeHead(200, { 'content-type': answer.headers['content-type'] ?? 'text/plain' });
    let [end, received] = ['', 0];
    for await (const piece of answer.setEncoding('utf8') as AsyncIterable<string>) {
      end = (end + piece).slice(-KEPT_END);
      received += piece.length;
      response.write(piece);
    }
    return { reported: api.tokensIn(end), received };
  }

  return async (request, response, path) => {
    const hungUp = new AbortController();
    response.on('close', () => response.writableEnded || hungUp.abort());
    const [route = ''] = path.split('?');
    const isTurn = api.turns.test(route);
    const run = watcher();
    const body = await buffer(request);
    if (!run || request.method !== 'POST' || !(isTurn || api.asides?.test(route))) {
      turnAway(response, 'Only the calls of a run to its model are passed on.');
      return;
    }
    if (isTurn && !(await run.admitsTurn())) {
      turnAway(response, 'The turn was held back.');
      return;
    }

    const url = new URL(api.url.replace(/\/+$/, '') + path);
    for (let retries = 0; ; retries++) {
      const answer = await send(url, request, body, hungUp.signal);
      if (!('status' in answer)) {
        try {
          const { reported, received } = await relay(answer, response);
          // An aside may be free, as a count of tokens is.
          const tokens = isTurn
            ? tokensOfCall(reported, { sent: body.length, received })
            : reported;
          if (tokens) run.used(tokens);
          response.end();
        } catch (error) {
          if (!isTurn || hungUp.signal.aborted) throw error;
          const body = `The answer broke off: ${reasonOf(error)}`;
          run.failed(failureFrom({ status: 502, body }, recipe));
        }
        return;
      }
      const failure = failureFrom(answer, recipe);
      // The program does without, and its next turn meets whatever is wrong.
      if (!isTurn) {
        turnAway(response, failure.message);
        return;
      }
      const delayMs = retryDelay(failure, retries, Date.now());
      if (delayMs === undefined || run.isPaused()) {
        run.failed(failure);
        return;
      }
      const { code } = failure;
      const reason = code === 'rate-limited' || code === 'overloaded' ? code : 'api-error';
      run.emit({ type: 'retry', reason, delayMs });
      await sleep(delayMs, undefined, { signal: hungUp.signal });
    }
  };
}

async function refusalIn(answer: IncomingMessage, key: string): Promise<ApiRefusal> {
  const seconds = Number(answer.headers['retry-after']);
  return {
    status: answer.statusCode ?? 500,
    // Some errors quote it.
    body: (await text(answer)).replaceAll(key, '[key]'),
    retryAt: seconds ? Date.now() + seconds * 1000 : undefined,
  };
}
