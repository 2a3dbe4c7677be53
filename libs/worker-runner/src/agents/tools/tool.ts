import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { ToolReply } from '../../run';
import type { Ruling } from '../../sandbox/ruling';
import type { AgentRunOptions } from '../agent';

export type Input = Record<string, unknown>;

export interface Reply extends ToolReply {
  /** A picture or a PDF, in Base64. */
  media?: { mimeType: string; data: string };
}

export interface Call {
  id: string;
  options: AgentRunOptions;
  /** Aborts when the reply is no longer wanted. */
  signal: AbortSignal;
}

/** A tool that the runner serves. Those that Claude Code has too take the same input. */
export interface Tool<Given = never> {
  name: string;
  /** Of a host tool, or one of an MCP server: its name in events. */
  shownAs?: string;
  description: string;
  /** JSON Schema of an object. */
  input: Input;
  /** What it throws goes to the worker as an error. */
  serve(input: Given, call: Call): Promise<Reply>;
}

export const objectOf = (required: Input, optional: Input = {}): Input => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

export const string = (description?: string) => ({ type: 'string', description });
export const count = (description: string) => ({ type: 'integer', minimum: 0, description });
export const flag = (description: string) => ({ type: 'boolean', description });

export function resultOf({ text, isError, media }: Reply): CallToolResult {
  const content: CallToolResult['content'] = [{ type: 'text', text }];
  if (!media) return { content, isError };
  const { mimeType, data } = media;
  if (mimeType.startsWith('image/')) content.push({ type: 'image', mimeType, data });
  else content.push({ type: 'resource', resource: { uri: 'file:', mimeType, blob: data } });
  return { content, isError };
}

export function mustAllow(ruling: Ruling): void {
  if (ruling.is === 'refused') throw new Error(ruling.reason);
}
