import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ModelRequest } from './request';
import type { ApiError, Block } from './steps';

export type AgentName = 'claude' | 'codex' | 'gemini';

/** Every answer uses the same tokens, so every request to one model has the same price. */
export const TOKENS = { input: 1000, output: 100 };

/** What a dialect reads out of a request. */
export interface Heard extends Omit<ModelRequest, 'agent' | 'receivedAt'> {
  /** The API key or bearer token that came with it. */
  key: string;
  /** The agent asks for its own ends, such as a title. No rule answers that, and it is not recorded. */
  isAside: boolean;
}

export interface Exchange {
  incoming: IncomingMessage;
  response: ServerResponse;
  /** Without the query. */
  path: string;
  /** Plays the script. Tool calls come in Claude Code's names and shapes, for the dialect to translate. */
  replyTo: (heard: Heard) => Promise<Block[] | ApiError>;
}

/** One maker's API. */
export interface Dialect {
  /** The key and the address that lead its agent to this server. */
  env(url: string): Record<string, string>;
  /** What its paths look like. */
  paths: RegExp;
  serve(exchange: Exchange): Promise<void>;
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
