import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { HOST_SERVER } from '../claude/tools';
import type { Service } from './loopback';
import type { Input, Reply, Tool } from './tools/tool';

type Call = (name: string, input: Input, signal: AbortSignal) => Promise<Reply>;

/** With MCP's own mark for an error, Gemini would repeat the whole call and quote the text as JSON. */
function resultOf({ text, isError, media }: Reply): CallToolResult {
  const words = { type: 'text', text: isError ? `<error>${text}</error>` : text } as const;
  if (!media) return { content: [words] };
  const { mimeType, data } = media;
  return mimeType.startsWith('image/')
    ? { content: [words, { type: 'image', mimeType, data }] }
    : { content: [words, { type: 'resource', resource: { uri: 'file:', mimeType, blob: data } }] };
}

/** Serves a worker's tools over MCP, with no state between two requests. */
export async function toolServer(tools: Tool[], call: Call): Promise<Service> {
  const { McpServer } = await import('@modelcontextprotocol/sdk/server/mcp.js');
  const { StreamableHTTPServerTransport } =
    await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
  const listed = tools.map(({ name, description, input }) => ({
    name,
    description,
    inputSchema: { type: 'object', ...input },
  }));

  return async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { server } = new McpServer({ name: HOST_SERVER, version: '1' });
    server.registerCapabilities({ tools: {} });
    server.fallbackRequestHandler = async ({ method, params = {} }, { signal }) => {
      if (method === 'tools/list') return { tools: listed };
      if (method !== 'tools/call') throw new Error(`${method} is not served.`);
      return resultOf(await call(String(params.name), (params.arguments ?? {}) as Input, signal));
    };
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  };
}
