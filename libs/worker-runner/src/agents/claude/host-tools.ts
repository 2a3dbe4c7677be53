import type { McpServerConfig } from '@anthropic-ai/claude-agent-sdk';
import { MAX_TIMER_MS } from '../../max-timer';
import type { HostTool } from '../../settings';
import type { AgentRunOptions } from '../agent';
import type { Sdk } from './installation';
import { HOST_SERVER } from './tools';

/** An MCP server in this process. The SDK's own `tool()` takes zod, and ours is plain JSON. */
export function serveHostTools(
  sdk: Sdk,
  tools: HostTool[],
  run: () => AgentRunOptions,
): McpServerConfig {
  const listed = tools.map(({ name, description, input }) => ({
    name,
    description,
    inputSchema: { type: 'object', ...input },
    // Otherwise the first request of a process goes out without them.
    _meta: { 'anthropic/alwaysLoad': true },
  }));

  const config = sdk.createSdkMcpServer({ name: HOST_SERVER });
  const { server } = config.instance;
  server.registerCapabilities({ tools: {} });
  server.fallbackRequestHandler = async ({ method, params }, { signal }) => {
    if (method === 'tools/list') return { tools: listed };
    if (method !== 'tools/call') throw new Error(`${method} is not served.`);
    const { text, isError } = await run().onTool(
      String(params?.name),
      params?.arguments ?? {},
      signal,
    );
    return { content: [{ type: 'text', text }], isError };
  };
  return { ...config, timeout: MAX_TIMER_MS };
}
