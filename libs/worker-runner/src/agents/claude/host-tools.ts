import type { McpServerConfig } from '@anthropic-ai/claude-agent-sdk';
import { MAX_TIMER_MS } from '../../max-timer';
import type { ToolReply } from '../../run';
import type { HostTool } from '../../settings';
import type { Caller } from './caller';
import type { Sdk } from './installation';
import { HOST_SERVER } from './tools';

async function faultsIn(input: unknown, tool: HostTool): Promise<string | undefined> {
  const { Ajv } = await import('ajv');
  const ajv = new Ajv({ allErrors: true, strict: false, validateSchema: false, logger: false });
  return ajv.validate(tool.input, input)
    ? undefined
    : ajv.errorsText(ajv.errors, { dataVar: 'input' });
}

/** An MCP server in this process. The SDK's own `tool()` takes zod, and ours is plain JSON. */
export function serveHostTools(sdk: Sdk, tools: HostTool[], caller: () => Caller): McpServerConfig {
  const listed = tools.map(({ name, description, input }) => ({
    name,
    description,
    inputSchema: { type: 'object', ...input },
    // Otherwise the first request of a process goes out without them.
    _meta: { 'anthropic/alwaysLoad': true },
  }));

  async function call(name: unknown, input: unknown, signal: AbortSignal): Promise<ToolReply> {
    const asked = caller();
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) return { text: `There is no tool ${String(name)}.`, isError: true };
    const faults = await faultsIn(input, tool);
    if (faults) return { text: `Invalid input: ${faults}`, isError: true };
    return asked.useTool(tool.name, input, signal);
  }

  const config = sdk.createSdkMcpServer({ name: HOST_SERVER });
  const { server } = config.instance;
  server.registerCapabilities({ tools: {} });
  server.fallbackRequestHandler = async ({ method, params }, { signal }) => {
    if (method === 'tools/list') return { tools: listed };
    if (method !== 'tools/call') throw new Error(`${method} is not served.`);
    const { text, isError } = await call(params?.name, params?.arguments ?? {}, signal);
    return { content: [{ type: 'text', text }], isError };
  };
  return { ...config, timeout: MAX_TIMER_MS };
}
