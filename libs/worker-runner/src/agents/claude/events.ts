import type { SDKAPIRetryMessage, SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { ToolUse } from '../../run';
import type { Progress } from '../agent';
import { windowsIn } from './limits';
import { hostToolOf, kindOf } from './tools';

/** The fields of a tool's input that say most about the call, best first. */
const TELLING = ['command', 'pattern', 'file_path', 'notebook_path', 'url', 'query', 'description'];
const MAX_SUMMARY = 200;

function summarise(input: unknown, cwd: string): string {
  const fields = (input ?? {}) as Record<string, unknown>;
  const values = [...TELLING.map((name) => fields[name]), ...Object.values(fields)];
  const value = values.find((candidate) => typeof candidate === 'string') ?? '';
  const relative = value.startsWith(`${cwd}/`) ? value.slice(cwd.length + 1) : value;
  const line = relative.replace(/\s+/g, ' ').trim();
  if (line.length <= MAX_SUMMARY) return line;
  return `${line.slice(0, MAX_SUMMARY - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function toolUseOf(id: string, tool: string, input: unknown, cwd: string): ToolUse {
  const use = { type: 'tool-use', id, tool, input, summary: summarise(input, cwd) } as const;
  const kind = kindOf(tool);
  return kind === 'host' ? { ...use, kind, hostTool: hostToolOf(tool) } : { ...use, kind };
}

function retryOf({ error, retry_delay_ms }: SDKAPIRetryMessage): Progress[] {
  if (error === 'authentication_failed') return [];
  const reason =
    error === 'rate_limit' ? 'rate-limited' : error === 'overloaded' ? error : 'api-error';
  return [{ type: 'retry', reason, delayMs: Math.round(retry_delay_ms) }];
}

function textOf(content: string | { type: string; text?: string }[] = ''): string {
  if (typeof content === 'string') return content;
  return content.map(({ type, text }) => text ?? `[${type}]`).join('\n');
}

/** What one message of Claude Code means to the caller. A subagent shows its tools, not its words. */
export function eventsOf(message: SDKMessage, cwd: string): Progress[] {
  switch (message.type) {
    case 'stream_event': {
      const { event, parent_tool_use_id: subagent } = message;
      const isText = event.type === 'content_block_delta' && event.delta.type === 'text_delta';
      return isText && !subagent && 'text' in event.delta
        ? [{ type: 'delta', text: event.delta.text }]
        : [];
    }
    case 'assistant':
      // An API error is dressed as an answer here, and comes again in the result.
      if (message.error) return [];
      return message.message.content.flatMap((block): Progress[] => {
        if (block.type === 'text' && !message.parent_tool_use_id) {
          return [{ type: 'text', text: block.text }];
        }
        if (block.type !== 'tool_use') return [];
        return [toolUseOf(block.id, block.name, block.input, cwd)];
      });
    case 'user':
      if (typeof message.message.content === 'string') return [];
      return message.message.content.flatMap((block): Progress[] => {
        if (block.type !== 'tool_result') return [];
        const { tool_use_id: id, content, is_error: isError = false } = block;
        return [{ type: 'tool-result', id, output: textOf(content), isError }];
      });
    case 'rate_limit_event': {
      const windows = windowsIn(message.rate_limit_info);
      return windows.length > 0 ? [{ type: 'limits', windows }] : [];
    }
    case 'system':
      return message.subtype === 'api_retry' ? retryOf(message) : [];
    default:
      return [];
  }
}
