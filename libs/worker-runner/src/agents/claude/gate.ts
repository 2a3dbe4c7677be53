import { promises as dns } from 'node:dns';
import type { CanUseTool, HookCallback, Options } from '@anthropic-ai/claude-agent-sdk';
import { hostOf, judgeAddresses } from '../../sandbox/host-rules';
import { judge, NETWORK_REQUEST, type Policy, type ToolCall } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import { permissionsFrom, type Ask } from '../../sandbox/permissions';
import { holdPlaceholders, tidyClaudeFolder } from '../../sandbox/placeholders';
import { refuse, type Verdict } from '../../sandbox/verdict';

export interface Gate {
  options: Required<Pick<Options, 'hooks' | 'canUseTool'>>;
  endRun: () => void;
  isSpent: () => boolean;
}

interface Context {
  cwd: string;
  ask: Ask;
  isProxied: boolean;
  recordsDir?: string;
}

/**
 * Puts every tool call before `judge`. The hook sees each one, even those that Claude Code would
 * approve by itself; `canUseTool` may wait as long as the owner takes.
 */
export function openGate(policy: Policy, { cwd, ask, isProxied, recordsDir }: Context): Gate {
  const { boundary } = policy;
  const permissions = permissionsFrom(ask);
  const running = new Map<string, { command: string; release: () => void }>();
  let place: Pick<ToolCall, 'cwd' | 'outputsDir'> = { cwd };
  let isSpent = false;

  function verdictOn(tool: string, input: unknown): Verdict {
    try {
      return judge({ tool, input: input as ToolCall['input'], ...place }, policy);
    } catch (error) {
      // Claude Code goes on when a hook throws.
      return refuse(`This call could not be checked: ${String(error)}`);
    }
  }

  function finish(id: string) {
    running.get(id)?.release();
    running.delete(id);
  }

  const before: HookCallback = (event) => {
    if (event.hook_event_name !== 'PreToolUse') return Promise.resolve({});
    const outputsDir = realPath(event.transcript_path.replace(/\.jsonl$/, '/tool-results'));
    place = { cwd: event.cwd, outputsDir };
    const verdict = verdictOn(event.tool_name, event.tool_input);
    if (boundary && event.tool_name === 'Bash' && verdict.is === 'allowed') {
      const { command } = event.tool_input as { command: string };
      running.set(event.tool_use_id, { command, release: holdPlaceholders(boundary, recordsDir) });
    }
    // Claude Code fetches from some hosts unasked, which would skip the check of their addresses.
    if (verdict.is === 'allowed' && event.tool_name !== 'WebFetch') return Promise.resolve({});
    const decision =
      verdict.is === 'refused'
        ? ({ permissionDecision: 'deny', permissionDecisionReason: verdict.reason } as const)
        : ({ permissionDecision: 'ask' } as const);
    return Promise.resolve({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } });
  };

  const after: HookCallback = (_event, id = '') => {
    finish(id);
    return Promise.resolve({});
  };

  const canUseTool: CanUseTool = async (tool, input, { signal }) => {
    let verdict = verdictOn(tool, input);
    if (tool === NETWORK_REQUEST && verdict.is === 'asked') {
      verdict.request.detail = [...running.values()].map(({ command }) => command).join('\n');
    }
    verdict = await permissions.settle(verdict, signal);
    if (tool === NETWORK_REQUEST) isSpent = true;
    // Only now, since looking a name up already tells its owner something.
    if (tool === 'WebFetch' && verdict.is === 'allowed') {
      const host = hostOf(new URL(String(input.url)));
      const found = await dns.lookup(host, { all: true }).catch(() => []);
      verdict = judgeAddresses(
        host,
        found.map(({ address }) => address),
        isProxied,
      );
    }
    return verdict.is === 'refused'
      ? { behavior: 'deny', message: verdict.reason }
      : { behavior: 'allow', updatedInput: input };
  };

  const afterCommands = [{ matcher: 'Bash', hooks: [after] }];
  return {
    options: {
      canUseTool,
      hooks: {
        PreToolUse: [{ hooks: [before] }],
        PostToolUse: afterCommands,
        PostToolUseFailure: afterCommands,
      },
    },
    isSpent: () => isSpent,
    endRun() {
      permissions.forget();
      for (const id of running.keys()) finish(id);
      if (boundary) tidyClaudeFolder(boundary.cwd);
    },
  };
}
