import { isAbsolute, join } from 'node:path';
import type { ToolKind } from '../../run';
import type { Action } from '../../sandbox/judge';
import type { WorkerSettings } from '../../settings';

/** The MCP server under which Claude Code sees the host tools. */
export const HOST_SERVER = 'citadel';
/** How Claude Code asks for a host that a command in the sandbox wants. */
const NETWORK_REQUEST = 'SandboxNetworkAccess';

/** The tools that are judged here, and so make up `all`. */
const KINDS = new Map<string, ToolKind>([
  ['Read', 'read'],
  ['Glob', 'search'],
  ['Grep', 'search'],
  ['WebFetch', 'web'],
  ['WebSearch', 'web'],
  ['Agent', 'note'],
  ['TodoWrite', 'note'],
  ['ToolSearch', 'note'],
  ['AskUserQuestion', 'question'],
  ['TaskCreate', 'note'],
  ['TaskGet', 'note'],
  ['TaskList', 'note'],
  ['TaskUpdate', 'note'],
  ['Write', 'edit'],
  ['Edit', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Bash', 'command'],
]);

const prefixOf = (server: string) => `mcp__${server.replace(/[^\w-]/g, '_')}__`;

export function kindOf(tool: string): ToolKind {
  return KINDS.get(tool) ?? (tool.startsWith(prefixOf(HOST_SERVER)) ? 'host' : 'other');
}

export const hostToolOf = (tool: string): string => tool.slice(prefixOf(HOST_SERVER).length);

/** `all` is a list, so a tool that a new Claude Code brings is not offered until it is judged. */
export function offeredTools({ access, tools = 'all' }: WorkerSettings): string[] {
  const known = [...KINDS.keys()].filter(
    (tool) => access === 'write' || !['edit', 'command'].includes(kindOf(tool)),
  );
  if (tools === 'all') return known.filter((tool) => tool !== 'ToolSearch');
  return access === 'write' ? tools : tools.filter((tool) => known.includes(tool));
}

/**
 * What a call would do, or nothing for one that touches only the worker's own thread or its host.
 * A subagent's calls come here one by one.
 */
export function actionOf(
  tool: string,
  input: Record<string, unknown>,
  {
    cwd,
    outputsDir,
    mcpServers = {},
  }: Pick<WorkerSettings, 'cwd' | 'mcpServers'> & { outputsDir?: string },
): Action | undefined {
  const text = (key: string) => (typeof input[key] === 'string' ? input[key] : '');
  switch (tool) {
    case 'Read':
      return { kind: 'read', path: text('file_path'), cwd, outputsDir };
    case 'Grep':
      return { kind: 'search', path: text('path'), cwd, outputsDir };
    case 'Glob':
      return { kind: 'search', path: globRoot(text('pattern'), text('path')), cwd, outputsDir };
    case 'Write':
    case 'Edit':
      return { kind: 'edit', path: text('file_path'), cwd };
    case 'NotebookEdit':
      return { kind: 'edit', path: text('notebook_path'), cwd };
    case 'Bash': {
      const outsideSandbox = Boolean(input.dangerouslyDisableSandbox);
      const reason = text('description') || undefined;
      return { kind: 'command', command: text('command'), outsideSandbox, reason };
    }
    case 'WebFetch':
      return { kind: 'web', url: text('url') };
    case NETWORK_REQUEST:
      return { kind: 'connect', host: text('host') };
  }
  if (kindOf(tool) !== 'other') return undefined;
  const isListed = Object.keys(mcpServers).some((server) => tool.startsWith(prefixOf(server)));
  return isListed ? { kind: 'mcp', tool } : { kind: 'other', tool, input };
}

/** The folder that a glob searches: an absolute pattern brings its own. */
function globRoot(pattern: string, path: string): string {
  const fixed = pattern.replace(/[^/]*[*?[{].*$/s, '');
  return isAbsolute(pattern) ? fixed : join(path, fixed);
}
