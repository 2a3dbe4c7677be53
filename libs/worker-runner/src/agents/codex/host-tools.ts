import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import type { HostTool } from '../../settings';
import type { LiveRun } from './live-run';

interface Request {
  id?: number;
  method: string;
  params: { protocolVersion: string; name: string; arguments?: unknown };
}

export async function serveTools(
  incoming: IncomingMessage,
  response: ServerResponse,
  tools: HostTool[],
  call: (name: string, input: unknown) => ReturnType<LiveRun['options']['onTool']>,
): Promise<void> {
  const { id, method, params } = (await json(incoming)) as Request;
  if (id === undefined) return void response.writeHead(202).end();
  let result: object = {};
  if (method === 'initialize') {
    const serverInfo = { name: 'citadel', version: '1' };
    result = { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  } else if (method === 'tools/list') {
    result = {
      tools: tools.map(({ name, description, input }) => ({
        name,
        description,
        inputSchema: { type: 'object', ...input },
      })),
    };
  } else if (method === 'tools/call') {
    const { text, isError } = await call(params.name, params.arguments ?? {});
    result = { content: [{ type: 'text', text }], isError };
  }
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
}
