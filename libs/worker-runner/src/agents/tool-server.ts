import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { HostTool } from '../settings';
import { HOST_SERVER } from './claude/tools';
import type { Service } from './loopback';

type Input = Record<string, unknown>;

/** Serves tools over MCP, with no state between two requests. `withdrawn` aborts when the caller hangs up. */
export function toolServer(
  tools: Pick<HostTool, 'name' | 'description' | 'input'>[],
  call: (name: string, input: Input, withdrawn: AbortSignal) => Promise<CallToolResult>,
): Service {
  const listed = tools.map(({ name, description, input }) => ({
    name,
    description,
    inputSchema: { type: 'object', ...input },
  }));

  return async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { McpServer } = await import('@modelcontextprotocol/sdk/server/mcp.js');
    const http = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
    const { server } = new McpServer({ name: HOST_SERVER, version: '1' });
    server.registerCapabilities({ tools: {} });
    server.fallbackRequestHandler = async ({ method, params = {} }, { signal }) => {
      if (method === 'tools/list') return { tools: listed };
      if (method !== 'tools/call') throw new Error(`${method} is not served.`);
      return call(String(params.name), (params.arguments ?? {}) as Input, signal);
    };
    const transport = new http.StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  };
}
