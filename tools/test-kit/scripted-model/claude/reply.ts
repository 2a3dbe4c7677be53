import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { sendJson, TOKENS } from '../dialect';
import { isToolCall, piecesOf, type ApiError, type Block } from '../steps';

const USAGE = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const stopReason = (blocks: Block[]) => (blocks.some(isToolCall) ? 'tool_use' : 'end_turn');

const newMessage = (model: string) => ({
  id: newId('msg'),
  type: 'message',
  role: 'assistant',
  model,
  content: [],
  stop_reason: null,
  stop_sequence: null,
  usage: USAGE,
});

export function sendError(response: ServerResponse, error: ApiError): void {
  const { status, type, message, headers = {} } = error;
  response.setHeaders(new Map(Object.entries(headers)));
  sendJson(response, status, { type: 'error', error: { type, message } });
}

export async function sendWhole(response: ServerResponse, model: string, blocks: Block[]) {
  const content = [];
  for (const block of blocks) {
    if (isToolCall(block)) {
      content.push({ type: 'tool_use', id: newId('toolu'), name: block.name, input: block.input });
    } else {
      let text = '';
      for await (const piece of piecesOf(block)) text += piece;
      content.push({ type: 'text', text });
    }
  }
  sendJson(response, 200, { ...newMessage(model), content, stop_reason: stopReason(blocks) });
}

export async function sendStream(response: ServerResponse, model: string, blocks: Block[]) {
  const send = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: newMessage(model) });
  for (const [index, block] of blocks.entries()) {
    const start = (content_block: object) => send('content_block_start', { index, content_block });
    const add = (delta: object) => send('content_block_delta', { index, delta });
    if (isToolCall(block)) {
      start({ type: 'tool_use', id: newId('toolu'), name: block.name, input: {} });
      add({ type: 'input_json_delta', partial_json: JSON.stringify(block.input) });
    } else {
      start({ type: 'text', text: '' });
      for await (const text of piecesOf(block)) {
        if (response.destroyed) return;
        add({ type: 'text_delta', text });
      }
    }
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: { stop_reason: stopReason(blocks) }, usage: USAGE });
  send('message_stop');
  response.end();
}
