import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { sendJson, TOKENS, type Dialect, type Heard } from './dialect';
import type { ContentBlock } from './request';
import { isToolCall, piecesOf, type ApiError, type Block, type ToolCall } from './steps';

interface Part {
  text?: string;
  inlineData?: { mimeType: string; data: string };
  functionCall?: { id?: string; name: string; args: unknown };
  functionResponse?: { id?: string; response: { output?: string; error?: string } };
}

interface RequestBody {
  contents: { role: string; parts: Part[] }[];
  systemInstruction?: { parts: Part[] };
  tools?: { functionDeclarations?: { name: string }[] }[];
  generationConfig?: { responseMimeType?: string; thinkingConfig?: { thinkingLevel?: string } };
}

const PATH = /^\/v1beta\/models\/([^:]+):(\w+)$/;
/** The runner serves every tool but the web search, and Gemini puts this before their names. */
const SERVED = 'mcp_citadel_';
const SEARCH = 'google_web_search';
const REMARK = /^\s*<session_context>/;
/** What Gemini's router wants to hear when no model is named. */
const ROUTE = {
  complexity_reasoning: '-',
  complexity_score: 90,
  reasoning: '-',
  model_choice: 'pro',
};

function scriptsName(name: string): string {
  const own = name === SEARCH ? 'WebSearch' : name.replace(SERVED, '');
  if (/^[A-Z]/.test(own) || own === name) return own;
  return own.includes('__') ? `mcp__${own}` : `mcp__citadel__${own}`;
}

function callOf({ name, input: args }: ToolCall): Part {
  if (name === 'WebSearch') return { functionCall: { name: SEARCH, args } };
  // Any other name in lower case is one of Gemini's own tools.
  const isServed = /^([A-Z]|mcp__)/.test(name);
  const own = name.replace(/^mcp__(citadel__)?/, '');
  return { functionCall: { name: isServed ? SERVED + own : name, args } };
}

function blockOf({ text, inlineData, functionCall, functionResponse }: Part): ContentBlock {
  if (inlineData) {
    return { type: 'image', source: { media_type: inlineData.mimeType, data: inlineData.data } };
  }
  if (functionCall) {
    const { id, name, args: input } = functionCall;
    return { type: 'tool_use', id, name: scriptsName(name), input };
  }
  if (!functionResponse) return { type: 'text', text };
  const { output = '', error } = functionResponse.response;
  const bare = output.replace(/<untrusted_context>\n|\n<\/untrusted_context>/g, '');
  const failure = error ?? /^<error>(.*)<\/error>$/s.exec(bare)?.[1];
  const result = { content: failure ?? bare, is_error: failure !== undefined };
  return { type: 'tool_result', tool_use_id: functionResponse.id, ...result };
}

function read(body: RequestBody, model: string): Omit<Heard, 'key' | 'isAside'> {
  const messages = body.contents.map(({ role, parts }) => ({
    role: role === 'model' ? 'assistant' : role,
    content: parts.map(blockOf),
  }));
  const promptIn = ({ role, content }: (typeof messages)[number]) =>
    role === 'user' ? content.findLast(({ text }) => text && !REMARK.test(text))?.text : undefined;
  const [asked, ...since] = messages.slice(messages.findLastIndex(promptIn));
  return {
    model,
    effort: body.generationConfig?.thinkingConfig?.thinkingLevel?.toLowerCase(),
    system: body.systemInstruction?.parts.map(({ text }) => text).join('\n') ?? '',
    tools: (body.tools ?? [])
      .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
      .map(({ name }) => scriptsName(name)),
    messages,
    prompt: (asked && promptIn(asked)?.trimEnd()) ?? '',
    images: (asked?.content ?? []).flatMap(({ source }) =>
      source ? { mediaType: source.media_type, base64: source.data } : [],
    ),
    toolResults: since
      .flatMap(({ content }) => content.filter(({ type }) => type === 'tool_result'))
      .map(({ content, is_error }) => ({ text: content as string, isError: is_error === true })),
    turn: since.filter(({ role }) => role === 'assistant').length,
  };
}

function chunkOf(parts: Part[], isLast = false) {
  const content = { role: 'model', parts };
  if (!isLast) return { candidates: [{ content }] };
  const usageMetadata = { promptTokenCount: TOKENS.input, candidatesTokenCount: TOKENS.output };
  return { candidates: [{ content, finishReason: 'STOP' }], usageMetadata };
}

function sendError(response: ServerResponse, { status, message, until }: ApiError): void {
  const detail = (type: string, fields: object) => [
    { '@type': `type.googleapis.com/google.rpc.${type}`, ...fields },
  ];
  if (status === 401) {
    const details = detail('ErrorInfo', { reason: 'API_KEY_INVALID' });
    return sendJson(response, 400, {
      error: { code: 400, message: 'API key not valid.', details },
    });
  }
  const code = status === 529 ? 503 : status;
  const details = until
    ? detail('RetryInfo', { retryDelay: `${(until - Date.now()) / 1000}s` })
    : [];
  sendJson(response, code, { error: { code, message, details } });
}

async function sendStream(response: ServerResponse, blocks: Block[]): Promise<void> {
  const send = (parts: Part[], isLast?: boolean) =>
    response.write(`data: ${JSON.stringify(chunkOf(parts, isLast))}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const block of blocks) {
    if (isToolCall(block)) send([callOf(block)]);
    else
      for await (const text of piecesOf(block))
        if (response.destroyed) return;
        else send([{ text }]);
  }
  send([{ text: '' }], true);
  response.end();
}

/** The Gemini API. */
export const gemini: Dialect = {
  env: (url) => ({ GEMINI_API_KEY: 'AIza-scripted-model', GOOGLE_GEMINI_BASE_URL: url }),
  paths: PATH,

  async serve({ incoming, response, path, replyTo }) {
    const [, model = '', method] = PATH.exec(path) ?? [];
    const body = (await json(incoming)) as RequestBody;
    if (method === 'countTokens') {
      sendJson(response, 200, { totalTokens: 100 });
      return;
    }
    const key = String(incoming.headers['x-goog-api-key']);
    const isAside = method !== 'streamGenerateContent';
    const reply = await replyTo({ ...read(body, model), key, isAside });
    if (!Array.isArray(reply)) {
      sendError(response, reply);
      return;
    }
    if (!isAside) return sendStream(response, reply);
    const wantsJson = body.generationConfig?.responseMimeType === 'application/json';
    const text = wantsJson ? JSON.stringify(ROUTE) : (reply[0] as string);
    sendJson(response, 200, { candidates: chunkOf([{ text }], true).candidates });
  },
};
