import type { AgentName } from './dialect';

export type Content = string | ContentBlock[];

export interface ContentBlock {
  type: string;
  text?: string;
  id?: string;
  tool_use_id?: string;
  name?: string;
  input?: unknown;
  content?: Content;
  is_error?: boolean;
  source?: { media_type: string; data: string };
}

export interface ModelMessage {
  role: string;
  content: Content;
}

/** One request of a worker to the model. */
export interface ModelRequest {
  agent: AgentName;
  model: string;
  effort?: string;
  system: string;
  /** The names of the tools offered. */
  tools: string[];
  /** The whole history, in the shape of the Messages API. */
  messages: ModelMessage[];
  /** The last user text that is neither a tool result nor the agent's own remark. */
  prompt: string;
  /** Those sent with the prompt. */
  images: { mediaType: string; base64: string }[];
  /** Since the prompt, in the order of the calls, whichever ended first. */
  toolResults: { text: string; isError: boolean }[];
  /** The model's turns since the prompt, which is the index of the step to play. */
  turn: number;
  /** Milliseconds since the epoch, with a fraction. */
  receivedAt: number;
}
