import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter } from 'node:path';
import { binOf } from '../../setup/agents.js';
import { onCleanUp } from '../scratch';
import { claude } from './claude';
import { codex } from './codex';
import { sendJson, type AgentName, type Dialect, type Heard } from './dialect';
import { gemini } from './gemini';
import { createLimit, usageHeaders, type Limit, type LimitOptions, type Usage } from './limits';
import type { ModelRequest } from './request';
import { play, type Step } from './steps';

const DIALECTS: Record<AgentName, Dialect> = {
  claude,
  codex,
  gemini,
};
const AGENTS = Object.keys(DIALECTS) as AgentName[];

/** An agent that is not a dependency, and that a test therefore has to ask for. */
export type OtherAgent = Exclude<AgentName, 'claude'>;

/** What the model says with no rule, or past a rule's last step. */
export const DEFAULT_ANSWER = 'Understood.';

/** A string matches when the prompt contains it. */
export type Match = string | RegExp | ((request: ModelRequest) => boolean);

export interface ScriptedModel {
  url: string;
  /** Oldest first, without what the agents ask for their own ends. */
  requests: ModelRequest[];
  /** The API keys and bearer tokens that came with them. */
  keys: Set<string>;
  /** A whole environment for Claude Code and the `others`, with nothing of this machine in it but `PATH`. */
  env(home: string, ...others: OtherAgent[]): Record<string, string>;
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

/** Each agent's API on loopback, with one script. `record: false` keeps `requests` empty, for long runs. */
export async function startScriptedModel({ record = true } = {}): Promise<ScriptedModel> {
  const rules: { match: Match; steps: Step[] }[] = [];
  const requests: ModelRequest[] = [];
  const keys = new Set<string>();
  const limits: Limit[] = [];
  let usage: Usage = {};

  function stepFor(request: ModelRequest, isAside: boolean): Step | undefined {
    for (const limit of limits) {
      const refusal = limit.refuse(request);
      if (refusal) return refusal;
    }
    if (isAside) return undefined;
    if (record) requests.push(request);
    return rules.findLast(({ match }) => matches(match, request))?.steps[request.turn];
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const receivedAt = performance.timeOrigin + performance.now();
    const path = incoming.url?.split('?')[0] ?? '';
    const agent = AGENTS.find((name) => DIALECTS[name].paths.test(path));
    if (!agent) {
      sendJson(response, 404, {});
      return;
    }
    const replyTo = async ({ key, isAside, ...heard }: Heard) => {
      keys.add(key);
      const request = { ...heard, agent, receivedAt };
      const reply = await play(stepFor(request, isAside) ?? DEFAULT_ANSWER, request);
      response.setHeaders(usageHeaders(usage));
      return reply;
    };
    await DIALECTS[agent].serve({ incoming, response, path, replyTo });
  }

  const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, (incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: `The script threw: ${String(error)}` } });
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
    env(home, ...others) {
      const env = { HOME: home, PATH: [...others.map(binOf), process.env.PATH].join(delimiter) };
      for (const agent of ['claude', ...others] as const)
        Object.assign(env, DIALECTS[agent].env(url));
      return env;
    },
  };
}
