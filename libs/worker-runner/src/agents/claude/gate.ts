import { promises as dns } from 'node:dns';
import type { CanUseTool, HookCallback, Options } from '@anthropic-ai/claude-agent-sdk';
import { MAX_TIMER_MS } from '../../max-timer';
import { hostOf, judgeAddresses } from '../../sandbox/host-rules';
import { judge, type Action, type Policy } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import { holdPlaceholders, tidyClaudeFolder } from '../../sandbox/placeholders';
import { ALLOW, refuse, type Ruling } from '../../sandbox/ruling';
import type { WorkerSettings } from '../../settings';
import type { BuiltInHost } from '../agent';
import { actionOf } from './tools';

export interface Gate {
  options: Required<Pick<Options, 'hooks' | 'canUseTool'>>;
  /** Clears up after a run's commands. */
  endRun: () => void;
  /** Claude Code keeps the answer about a command's host for as long as it lives. */
  remembersAHost: () => boolean;
}

export type GateHost = Pick<BuiltInHost, 'env' | 'permit' | 'recordsDir'>;

/**
 * Puts every tool call before the runner. The hook sees each one, even those that Claude Code would
 * approve by itself, and leaves to `canUseTool` those that the owner must be asked about.
 */
export function openGate(settings: WorkerSettings, policy: Policy, host: GateHost): Gate {
  const { boundary } = policy;
  const isProxied = Boolean(host.env.HTTPS_PROXY ?? host.env.https_proxy);
  const running = new Map<string, { command: string; release: () => void }>();
  let place: { cwd: string; outputsDir?: string } = { cwd: settings.cwd };
  let remembersAHost = false;

  const actionFor = (tool: string, input: unknown) =>
    actionOf(tool, input as Record<string, unknown>, { ...settings, ...place });

  function finish(id: string) {
    running.get(id)?.release();
    running.delete(id);
  }

  async function screen(
    tool: string,
    input: unknown,
    id: string,
    signal: AbortSignal,
  ): Promise<Ruling | 'ask'> {
    const { isolation, mode } = input as Record<string, unknown>;
    if (tool === 'Agent' && (isolation ?? mode)) {
      return refuse('A subagent works in your folder, as you do. Leave out isolation and mode.');
    }
    const action = actionFor(tool, input);
    if (!action) return ALLOW;
    const ruling = judge(action, policy);
    if (ruling.is === 'refused') return ruling;
    // Claude Code fetches from some hosts unasked, which would skip the check of their addresses.
    if (ruling.is === 'asked' || action.kind === 'web') return 'ask';
    const permitted = await host.permit(action, signal);
    if (boundary && action.kind === 'command' && permitted.is === 'allowed') {
      const release = holdPlaceholders(boundary, host.recordsDir);
      running.set(id, { command: action.command, release });
    }
    return permitted;
  }

  const before: HookCallback = async (event, _id, { signal }) => {
    if (event.hook_event_name !== 'PreToolUse') return {};
    const outputsDir = realPath(event.transcript_path.replace(/\.jsonl$/, '/tool-results'));
    place = { cwd: event.cwd, outputsDir };
    // Claude Code goes on when a hook throws.
    const ruling = await screen(event.tool_name, event.tool_input, event.tool_use_id, signal).catch(
      (error: unknown) => refuse(`This call could not be checked: ${String(error)}`),
    );
    const hookEventName = 'PreToolUse';
    if (ruling === 'ask')
      return { hookSpecificOutput: { hookEventName, permissionDecision: 'ask' } };
    if (ruling.is !== 'refused') return {};
    const permissionDecisionReason = ruling.reason;
    return {
      hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason },
    };
  };

  const after: HookCallback = (_event, id = '') => {
    finish(id);
    return Promise.resolve({});
  };

  async function permit(action: Action, signal: AbortSignal): Promise<Ruling> {
    if (action.kind === 'connect') {
      remembersAHost = true;
      const command = [...running.values()].map((one) => one.command).join('\n');
      return host.permit({ ...action, command }, signal);
    }
    const ruling = await host.permit(action, signal);
    if (action.kind !== 'web' || ruling.is !== 'allowed') return ruling;
    // Only now, since looking a name up already tells its owner something.
    const name = hostOf(new URL(action.url));
    const found = await dns.lookup(name, { all: true }).catch(() => []);
    const addresses = found.map(({ address }) => address);
    return judgeAddresses(name, addresses, isProxied);
  }

  const canUseTool: CanUseTool = async (tool, input, { signal }) => {
    const action = actionFor(tool, input);
    const ruling = action ? await permit(action, signal) : ALLOW;
    return ruling.is === 'refused'
      ? { behavior: 'deny', message: ruling.reason }
      : { behavior: 'allow', updatedInput: input };
  };

  const afterCommands = [{ matcher: 'Bash', hooks: [after] }];
  return {
    options: {
      canUseTool,
      hooks: {
        // It waits for `beforeWrite`, however long that takes.
        PreToolUse: [{ hooks: [before], timeout: Math.floor(MAX_TIMER_MS / 1000) }],
        PostToolUse: afterCommands,
        PostToolUseFailure: afterCommands,
      },
    },
    remembersAHost: () => remembersAHost,
    endRun() {
      for (const id of running.keys()) finish(id);
      if (boundary) tidyClaudeFolder(boundary.cwd);
    },
  };
}
