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

/** The body of `POST /v1/messages`, as far as scripts care. */
export interface RequestBody {
  model: string;
  system?: Content;
  tools?: { name: string }[];
  messages: ModelMessage[];
  stream?: boolean;
  output_config?: { effort?: string };
}

/** One request of a worker to the model. */
export interface ModelRequest {
  model: string;
  effort?: string;
  system: string;
  /** The names of the tools offered. */
  tools: string[];
  messages: ModelMessage[];
  /** The last user text that is neither a tool result nor Claude Code's own remark. */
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

const REMARK = /^\s*(<system-reminder>|\[Request interrupted|\[Image[: ])/;

const blocksOf = (content: Content = []): ContentBlock[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const textOf = (content?: Content) =>
  blocksOf(content)
    .flatMap((block) => block.text ?? [])
    .join('\n');

const promptIn = ({ role, content }: ModelMessage) =>
  role === 'user'
    ? blocksOf(content).findLast(({ text }) => text !== undefined && !REMARK.test(text))?.text
    : undefined;

export function readRequest(body: RequestBody, receivedAt: number): ModelRequest {
  const { model, messages } = body;
  const [asked, ...since] = messages.slice(messages.findLastIndex(promptIn));
  const blocks = since.flatMap(({ content }) => blocksOf(content));
  const callIndex = (result: ContentBlock) =>
    blocks.findIndex(({ id }) => id === result.tool_use_id);
  return {
    model,
    effort: body.output_config?.effort,
    system: textOf(body.system),
    tools: body.tools?.map(({ name }) => name) ?? [],
    messages,
    prompt: (asked && promptIn(asked)?.trimEnd()) ?? '',
    images: blocksOf(asked?.content).flatMap(({ type, source }) =>
      type === 'image' && source ? { mediaType: source.media_type, base64: source.data } : [],
    ),
    toolResults: blocks
      .filter(({ type }) => type === 'tool_result')
      .sort((a, b) => callIndex(a) - callIndex(b))
      .map((block) => ({ text: textOf(block.content), isError: block.is_error === true })),
    turn: since.filter(({ role }) => role === 'assistant').length,
    receivedAt,
  };
}

/** Claude Code also asks for titles, summaries and searches, with no tools and no working folder. */
export function isSideRequest({ system, tools, messages }: ModelRequest): boolean {
  if (tools.some((name) => name !== 'web_search')) return false;
  const texts = [system, ...messages.map(({ content }) => textOf(content))];
  return !texts.some((text) => /working directory:/i.test(text));
}
