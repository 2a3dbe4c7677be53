import type { Heard } from '../dialect';
import type { Content, ContentBlock, ModelMessage } from '../request';

/** The body of `POST /v1/messages`, as far as scripts care. */
export interface RequestBody {
  model: string;
  system?: Content;
  tools?: { name: string }[];
  messages: ModelMessage[];
  stream?: boolean;
  output_config?: { effort?: string };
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

export function readRequest(body: RequestBody): Omit<Heard, 'key' | 'isAside'> {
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
  };
}

/** Claude Code also asks for titles, summaries and searches, with no tools and no working folder. */
export function isAside({ system, tools, messages }: ReturnType<typeof readRequest>): boolean {
  if (tools.some((name) => name !== 'web_search')) return false;
  const texts = [system, ...messages.map(({ content }) => textOf(content))];
  return !texts.some((text) => /working directory:/i.test(text));
}
