import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onCleanUp } from '../scratch';
import { createLimit, usageHeaders, type Limit, type LimitOptions, type Usage } from './limits';
import { sendError, sendJson, sendStream, sendWhole } from './reply';
import { isSideRequest, readRequest, type ModelRequest, type RequestBody } from './request';
import { apiError, play, type Step } from './steps';

/** What the model says with no rule, or past a rule's last step. */
export const DEFAULT_ANSWER = 'Understood.';

/** A string matches when the prompt contains it. */
export type Match = string | RegExp | ((request: ModelRequest) => boolean);

export interface ScriptedModel {
  url: string;
  /** Oldest first, without Claude Code's side requests. */
  requests: ModelRequest[];
  /** The API keys and bearer tokens that came with them. */
  keys: Set<string>;
  /** A whole environment for Claude Code, with nothing of this machine in it but `PATH`. */
  env(home: string): Record<string, string>;
  /** Answers a matching prompt with `steps`, one for each request. The newest rule wins. */
  on(match: Match, ...steps: Step[]): void;
  /** Refuses requests until a time. Those that it refuses are in its `refused`, and not in `requests`. */
  limit(options: LimitOptions): Limit;
  /** Tells a subscription with each answer from now on how much it has used. */
  reportUsage(usage: Usage): void;
  close(): Promise<void>;
}

function matches(match: Match, request: ModelRequest): boolean {
  if (typeof match === 'function') return match(request);
  if (typeof match === 'string') return request.prompt.includes(match);
  return request.prompt.search(match) >= 0;
}

/** A Messages API on loopback. `record: false` keeps `requests` empty, for long runs. */
export async function startScriptedModel({ record = true } = {}): Promise<ScriptedModel> {
  const rules: { match: Match; steps: Step[] }[] = [];
  const requests: ModelRequest[] = [];
  const keys = new Set<string>();
  const limits: Limit[] = [];
  let usage: Usage = {};

  function stepFor(request: ModelRequest): Step | undefined {
    for (const limit of limits) {
      const refusal = limit.refuse(request);
      if (refusal) return refusal;
    }
    if (isSideRequest(request)) return undefined;
    if (record) requests.push(request);
    return rules.findLast(({ match }) => matches(match, request))?.steps[request.turn];
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse) {
    const receivedAt = performance.timeOrigin + performance.now();
    const body = (await json(incoming)) as RequestBody;
    const { authorization, 'x-api-key': apiKey } = incoming.headers;
    keys.add(authorization?.replace('Bearer ', '') ?? String(apiKey));
    const request = readRequest(body, receivedAt);
    const reply = await play(stepFor(request) ?? DEFAULT_ANSWER, request);
    response.setHeaders(usageHeaders(usage));
    if (!Array.isArray(reply)) sendError(response, reply);
    else await (body.stream ? sendStream : sendWhole)(response, body.model, reply);
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const path = incoming.url?.split('?')[0];
    if (path === '/v1/messages') await answer(incoming, response);
    else if (path === '/v1/messages/count_tokens') sendJson(response, 200, { input_tokens: 100 });
    else sendJson(response, 404, {});
  }

  const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, (incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendError(response, apiError(400, `The script threw: ${String(error)}`));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve()).closeAllConnections();
    });
  onCleanUp(close);

  return {
    url,
    requests,
    keys,
    close,
    on: (match, ...steps) => void rules.push({ match, steps }),
    limit(options) {
      const limit = createLimit(options);
      limits.push(limit);
      return limit;
    },
    reportUsage: (given) => void (usage = given),
    env: (home) => ({
      PATH: process.env.PATH ?? '',
      HOME: home,
      ANTHROPIC_API_KEY: 'sk-ant-scripted-model',
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
  };
}
