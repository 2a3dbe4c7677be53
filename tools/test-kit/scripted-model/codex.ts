import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { shellQuote } from '@citadel/paths';
import { sendJson, TOKENS, type Dialect, type Heard } from './dialect';
import type { ContentBlock, ModelMessage } from './request';
import { isToolCall, piecesOf, type ApiError, type Block, type ToolCall } from './steps';

interface Part {
  type: string;
  text?: string;
  image_url?: string;
}

interface Tool {
  type: string;
  name?: string;
  description?: string;
  tools?: Tool[];
}

interface Item {
  type: string;
  role?: string;
  content?: Part[];
  name?: string;
  call_id?: string;
  arguments?: string;
  input?: string;
  output?: string | Part[];
  tools?: Tool[];
}

/** The body of `POST /v1/responses`, as far as scripts care. */
interface RequestBody {
  model: string;
  instructions?: string;
  tools?: Tool[];
  input: Item[];
  reasoning?: { effort?: string };
}

const REMARK = /^\s*(<(environment_context|turn_aborted|image)\b|<\/image>|Another language model)/;
const FAILURE = /^(Script failed|unsupported |apply_patch |Exit code: [1-9]|patch rejected)/;

/** Otherwise the script's next step would be played after 30 s, where a model would call `wait`. */
const PATIENT = '// @exec: {"yield_time_ms": 3600000}';

const textOf = (parts: string | Part[] = '') =>
  typeof parts === 'string' ? parts : parts.flatMap(({ text }) => text ?? []).join('\n');

const namesOf = ({ type, name = type, description = '', tools }: Tool): string[] =>
  tools?.flatMap(namesOf) ?? [name, ...(description.match(/(?<=^### `)\w+/gm) ?? [])];

function blocksOf({ type, content, call_id: id, name, output, ...call }: Item): ContentBlock[] {
  if (type.endsWith('_call')) return [{ type: 'tool_use', id, name, input: call.input }];
  if (output !== undefined) {
    const text = textOf(output);
    const result = text.replace(/^Script \w+\nWall time .*\nOutput:\n+(Script error:\n)?/, '');
    return [
      { type: 'tool_result', tool_use_id: id, content: result, is_error: FAILURE.test(text) },
    ];
  }
  return (content ?? []).map(({ text, image_url: url = '' }) => {
    const [, media_type = '', data = ''] = /^data:(.*);base64,(.*)/.exec(url) ?? [];
    return url ? { type: 'image', source: { media_type, data } } : { type: 'text', text };
  });
}

/** Items of one role in a row make one message. */
function messagesOf(items: Item[]) {
  const messages: (ModelMessage & { content: ContentBlock[] })[] = [];
  for (const item of items) {
    const role = item.role ?? (item.output === undefined ? 'assistant' : 'user');
    const last = messages.at(-1);
    if (role === 'assistant' && last?.role === role) last.content.push(...blocksOf(item));
    else messages.push({ role, content: blocksOf(item) });
  }
  return messages;
}

function read(body: RequestBody): Omit<Heard, 'key'> {
  const { model, instructions = '', input } = body;
  const all = messagesOf(input);
  const messages = all.slice(all.findIndex(({ role }) => role !== 'developer'));
  const promptIn = ({ role, content }: (typeof messages)[number]) =>
    role === 'user' ? content.findLast(({ text }) => text && !REMARK.test(text))?.text : undefined;
  const [asked, ...since] = messages.slice(messages.findLastIndex(promptIn));
  const developer = input.filter(({ role }) => role === 'developer');
  return {
    model,
    effort: body.reasoning?.effort,
    system: [instructions, ...developer.map(({ content }) => textOf(content))].join('\n'),
    tools: [body, ...input].flatMap(({ tools = [] }) => tools.flatMap(namesOf)),
    messages,
    prompt: (asked && promptIn(asked)?.trimEnd()) ?? '',
    images: (asked?.content ?? []).flatMap(({ source }) =>
      source ? { mediaType: source.media_type, base64: source.data } : [],
    ),
    toolResults: since
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content, is_error }) => ({ text: content as string, isError: is_error === true })),
    turn: since.filter(({ role }) => role === 'assistant').length,
    isAside: false,
  };
}

/** Waits for a command's end, as a model would, and fails if the command does. */
const runs = (args: object) => `
let run = await tools.exec_command(${JSON.stringify(args)});
let { output } = run;
while (run.session_id) output += (run = await tools.write_stdin({ session_id: run.session_id })).output;
if (run.exit_code) throw \`Exit code \${run.exit_code}\\n\${output}\`;
text(output.trimEnd());`;

const patches = (...lines: string[]) =>
  `await tools.apply_patch(${JSON.stringify(['*** Begin Patch', ...lines, '*** End Patch'].join('\n'))}); text('Done.');`;

const marked = (sign: string, text: string) =>
  text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => sign + line);

/** Today's models call every tool from JavaScript. `tool('exec', script)` gives that as it is. */
function scriptFor({ name, input }: ToolCall): string {
  if (name === 'exec') return input as string;
  const given = input as Record<string, string | undefined>;
  const { file_path: file = '', pattern = '', path = '.' } = given;
  switch (name) {
    case 'Bash': {
      const outside = {
        sandbox_permissions: 'require_escalated',
        justification: given.description,
      };
      return runs({ cmd: given.command, ...(given.dangerouslyDisableSandbox ? outside : {}) });
    }
    case 'Read':
      return /\.(png|jpe?g)$/.test(file)
        ? `image(await tools.view_image(${JSON.stringify({ path: file })}));`
        : runs({ cmd: `cat ${shellQuote(file)}` });
    case 'Grep':
      return runs({ cmd: `rg --hidden -n -- ${shellQuote(pattern)} ${shellQuote(path)}` });
    case 'Glob':
      return runs({ cmd: `rg --hidden --files -g ${shellQuote(pattern)} ${shellQuote(path)}` });
    case 'Write':
      return patches(`*** Add File: ${file}`, ...marked('+', given.content ?? ''));
    case 'Edit': {
      // A patch names whole lines, so a script's `old_string` has to.
      const lines = [
        ...marked('-', given.old_string ?? ''),
        ...marked('+', given.new_string ?? ''),
      ];
      return patches(`*** Update File: ${file}`, '@@', ...lines);
    }
  }
  // The runner serves all others, also those of a worker's own MCP servers.
  const tool = `mcp__citadel__${name.replace(/^mcp__(citadel__)?/, '')}`;
  return `
const { content, isError } = await tools.${tool}(${JSON.stringify(input)});
if (isError) throw content[0].text;
text(content[0].text);`;
}

function sendError(response: ServerResponse, { status, type, message, until }: ApiError): void {
  const limit = until && { type: 'usage_limit_reached', resets_at: Math.ceil(until / 1000) };
  const overload = status === 529 && { code: 'server_is_overloaded' };
  sendJson(response, overload ? 503 : status, { error: { type, message, ...overload, ...limit } });
}

async function sendStream(response: ServerResponse, blocks: Block[]): Promise<void> {
  const send = (type: string, data: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const block of blocks) {
    const id = randomUUID();
    if (isToolCall(block)) {
      const input = `${PATIENT}\n${scriptFor(block)}`;
      const item = { type: 'custom_tool_call', call_id: id, name: 'exec', input };
      send('response.output_item.done', { item });
      continue;
    }
    const item = { type: 'message', role: 'assistant', id: `msg_${id}`, content: [] };
    send('response.output_item.added', { item });
    let text = '';
    for await (const delta of piecesOf(block)) {
      if (response.destroyed) return;
      send('response.output_text.delta', { delta });
      text += delta;
    }
    send('response.output_item.done', {
      item: { ...item, content: [{ type: 'output_text', text }] },
    });
  }
  const { input, output } = TOKENS;
  const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
  send('response.completed', { response: { id: `resp_${randomUUID()}`, usage } });
  response.end();
}

/** The Responses API. */
export const codex: Dialect = {
  env: (url) => ({ OPENAI_API_KEY: 'sk-scripted-openai-model', OPENAI_BASE_URL: `${url}/v1` }),
  paths: /^\/v1\/responses$/,

  async serve({ incoming, response, replyTo }) {
    const key = incoming.headers.authorization?.replace('Bearer ', '') ?? '';
    const reply = await replyTo({ ...read((await json(incoming)) as RequestBody), key });
    if (Array.isArray(reply)) await sendStream(response, reply);
    else sendError(response, reply);
  },
};
