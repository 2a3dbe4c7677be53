import type { WorkerSettings } from '../../settings';

/** These touch nothing but the worker's own thread. A subagent's calls are judged one by one. */
export const HARMLESS_TOOLS = [
  ...['WebSearch', 'Agent', 'TodoWrite', 'ToolSearch', 'AskUserQuestion'],
  ...['TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate'],
];

const READING_TOOLS = ['Read', 'Glob', 'Grep', 'WebFetch', ...HARMLESS_TOOLS];
const WRITING_TOOLS = ['Write', 'Edit', 'NotebookEdit', 'Bash'];

/** `all` is a list, so a tool that a new Claude Code brings is not offered until it is judged. */
export function offeredTools({ access, tools = 'all' }: WorkerSettings): string[] {
  const known = access === 'write' ? [...READING_TOOLS, ...WRITING_TOOLS] : READING_TOOLS;
  if (tools === 'all') return known.filter((tool) => tool !== 'ToolSearch');
  return access === 'write' ? tools : tools.filter((tool) => known.includes(tool));
}

/** The starts of the names of the MCP tools that need no permission. */
export function trustedPrefixes({ access, mcpServers = {} }: WorkerSettings): string[] {
  const servers = ['citadel', ...(access === 'write' ? Object.keys(mcpServers) : [])];
  return servers.map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}__`);
}
