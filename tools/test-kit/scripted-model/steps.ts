import type { ModelRequest } from './request';

export interface ToolCall {
  kind: 'tool';
  name: string;
  input: unknown;
}

export interface ApiError {
  kind: 'error';
  status: keyof typeof API_ERRORS;
  type: string;
  message: string;
  /** For Claude Code. */
  headers?: Record<string, string>;
  /** Of a usage limit: when it ends, in milliseconds since 1970. */
  until?: number;
}

/** Text, a tool call, or text that is streamed piece by piece. */
export type Block = string | ToolCall | AsyncIterable<string>;

/** What the model does with one request. A function may take its time, holding the request open. */
export type Step = Block | Block[] | ApiError | ((request: ModelRequest) => Step | Promise<Step>);

const API_ERRORS = {
  400: { type: 'invalid_request_error', message: 'Invalid request' },
  401: { type: 'authentication_error', message: 'invalid x-api-key' },
  429: { type: 'rate_limit_error', message: 'This request would exceed your rate limit' },
  500: { type: 'api_error', message: 'Internal server error' },
  529: { type: 'overloaded_error', message: 'Overloaded' },
};

export const isToolCall = (block: Block): block is ToolCall =>
  typeof block === 'object' && 'kind' in block;

export const piecesOf = (text: Exclude<Block, ToolCall>): string[] | AsyncIterable<string> =>
  typeof text === 'string' ? [text] : text;

/** The model calls a tool. Claude Code's `Bash`, `Read`, `Write` and `Edit` stand for every agent's. */
export function tool(name: string, input: unknown = {}): ToolCall {
  return { kind: 'tool', name, input };
}

/** The API refuses. A retry meets the same step, so use a function for an error that passes. */
export function apiError(status: ApiError['status'], message?: string): ApiError {
  const usual = API_ERRORS[status];
  return { kind: 'error', status, type: usual.type, message: message ?? usual.message };
}

/** Calls a step that is a function until it gives an error or the blocks of one turn. */
export async function play(step: Step, request: ModelRequest): Promise<Block[] | ApiError> {
  if (typeof step === 'function') return play(await step(request), request);
  if (Array.isArray(step)) return step;
  return typeof step === 'object' && 'kind' in step && step.kind === 'error' ? step : [step];
}
