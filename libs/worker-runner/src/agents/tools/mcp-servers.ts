import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { MAX_TIMER_MS } from '../../max-timer';
import type { Env, McpServer } from '../../settings';
import type { BuiltInHost } from '../agent';
import { mustAllow, type Input, type Reply, type Tool } from './tool';

const START_MS = 30_000;

async function transportFor(server: McpServer, cwd: string, inherited: Env) {
  if ('command' in server) {
    const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    const env = { ...inherited, ...server.env } as Record<string, string>;
    return new StdioClientTransport({ ...server, cwd, env, stderr: 'ignore' });
  }
  const Transport =
    server.type === 'sse'
      ? // eslint-disable-next-line @typescript-eslint/no-deprecated -- a worker's settings may name it
        (await import('@modelcontextprotocol/sdk/client/sse.js')).SSEClientTransport
      : (await import('@modelcontextprotocol/sdk/client/streamableHttp.js'))
          .StreamableHTTPClientTransport;
  return new Transport(new URL(server.url), { requestInit: { headers: server.headers } });
}

function replyOf({ content, isError }: CallToolResult): Reply {
  const texts = content.map((part) => (part.type === 'text' ? part.text : `[${part.type}]`));
  return { text: texts.join('\n'), isError, media: content.find((part) => part.type === 'image') };
}

/** The tools of a server in a writer's `mcpServers`. One that does not start has none, as in Claude Code. */
export async function openServer(
  name: string,
  server: McpServer,
  { cwd, env, permit }: { cwd: string; env: Env } & Pick<BuiltInHost, 'permit'>,
): Promise<{ tools: Tool[]; close: () => Promise<void> }> {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const client = new Client({ name: 'citadel', version: '1' });
  const list = async () => {
    await client.connect(await transportFor(server, cwd, env), { timeout: START_MS });
    return (await client.listTools(undefined, { timeout: START_MS })).tools;
  };
  const tools = (await list().catch(() => [])).map((offered): Tool<Input> => {
    const ownName = `${name}__${offered.name}`.replace(/[^\w-]/g, '_');
    const shownAs = `mcp__${ownName}`;
    return {
      name: ownName,
      shownAs,
      description: offered.description ?? '',
      input: offered.inputSchema,
      async serve(input, { signal }) {
        mustAllow(await permit({ kind: 'mcp', tool: shownAs }, signal));
        const call = { name: offered.name, arguments: input };
        const result = await client.callTool(call, undefined, { signal, timeout: MAX_TIMER_MS });
        return replyOf(result as CallToolResult);
      },
    };
  });
  return { tools, close: () => client.close() };
}
