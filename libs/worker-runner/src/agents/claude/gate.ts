import type {
  CanUseTool,
  HookCallback,
  Options,
  PreToolUseHookInput,
  PreToolUseHookSpecificOutput,
} from '@anthropic-ai/claude-agent-sdk';
import { MAX_TIMER_MS } from '../../max-timer';
import { CallHolds } from '../../sandbox/call-holds';
import { judgeWhereItLeads } from '../../sandbox/host-rules';
import { judge, type Action, type Policy } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import { holdPlaceholders, tidyClaudeFolder } from '../../sandbox/placeholders';
import { ALLOW, refuse, type Ruling } from '../../sandbox/ruling';
import { RunShell } from '../../sandbox/run-shell';
import type { WorkerSettings } from '../../settings';
import type { BuiltInHost } from '../agent';
import { actionOf, hostToolOf, kindOf } from './tools';

export interface Gate {
  options: Required<Pick<Options, 'hooks' | 'canUseTool'>>;
  /** For a call that Claude Code refuses by itself, of which no hook hears. */
  endCall: (id: string) => void;
  /** Ends a run's commands, and clears up after them. */
  endRun: () => Promise<void>;
  /** Claude Code's own sandbox keeps the answer about a command's host for as long as it lives. */
  remembersAHost: () => boolean;
}

type Input = Record<string, unknown>;
type Decision = Omit<PreToolUseHookSpecificOutput, 'hookEventName'>;

const deny = (permissionDecisionReason: string): Decision => ({
  permissionDecision: 'deny',
  permissionDecisionReason,
});

export type GateHost = Pick<BuiltInHost, 'env' | 'permit' | 'recordsDir'>;

/** On Linux the runner confines Claude Code's commands. On macOS, Claude Code does. */
export const usesRunnersSandbox = ({ sandbox }: Policy): boolean =>
  sandbox.works && process.platform === 'linux';

/**
 * Puts every tool call before the runner. The hook sees each one, even those that Claude Code would
 * approve by itself, and leaves to `canUseTool` those that the owner must be asked about.
 */
export function openGate(settings: WorkerSettings, policy: Policy, host: GateHost): Gate {
  const { boundary } = policy;
  const running = new Map<string, { command: string; reason?: string; confined?: Input }>();
  let releases: (() => void)[] = [];
  let place: { cwd: string; outputsDir?: string } = { cwd: settings.cwd };
  let remembersAHost = false;

  const actionFor = (tool: string, input: unknown) =>
    actionOf(tool, input as Record<string, unknown>, { ...settings, ...place });

  const shell =
    boundary && usesRunnersSandbox(policy)
      ? new RunShell(boundary, host.env, async (name) => (await askForHost(name)).is === 'allowed')
      : undefined;

  const holds = new CallHolds(policy);
  const holdsCommands = (tool: string) =>
    kindOf(tool) === 'host' &&
    settings.hostTools?.find(({ name }) => name === hostToolOf(tool))?.holdsCommands;

  const askForHost = (name: string, signal?: AbortSignal) =>
    host.permit(
      {
        kind: 'connect',
        host: name,
        command: [...running.values()].map(({ command }) => command).join('\n'),
        reason: [...running.values()].flatMap(({ reason }) => reason ?? []).join('; ') || undefined,
      },
      signal,
    );

  /** A server in the background needs the placeholders as much as the command that started it. */
  function releaseIfIdle() {
    if (running.size > 0 || shell?.sandbox?.isBusy) return;
    for (const release of releases) release();
    releases = [];
  }

  /** The input with which an allowed call is to run, if it differs. */
  async function prepare(action: Action | undefined, input: Input, id: string) {
    if (action?.kind === 'read') {
      const copy = shell?.sandbox?.privateCopyOf(action.path);
      return copy ? { ...input, file_path: copy } : undefined;
    }
    if (!boundary || action?.kind !== 'command' || !policy.sandbox.works) return undefined;
    if (action.outsideSandbox) return undefined;
    const { command, reason } = action;
    running.set(id, { command, reason });
    releases.push(holdPlaceholders(boundary, host.recordsDir));
    const confined = shell && { ...input, command: await shell.confine(command) };
    if (running.has(id)) running.set(id, { command, reason, confined });
    return confined;
  }

  async function screen(
    tool: string,
    input: unknown,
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
    return host.permit(action, signal);
  }

  async function decide(event: PreToolUseHookInput, signal: AbortSignal): Promise<Decision> {
    const { tool_name: tool, tool_input: input, tool_use_id: id } = event;
    const ruling = await screen(tool, input, signal);
    if (ruling === 'ask') return { permissionDecision: 'ask' };
    if (ruling.is === 'refused') return deny(ruling.reason);
    const action = actionFor(tool, input);
    if (holdsCommands(tool)) await holds.holdOwn(id);
    const final = action && 'path' in action ? await holds.holdForFile(id, action, ALLOW) : ALLOW;
    if (final.is === 'refused') return deny(final.reason);
    const updatedInput = await prepare(action, input as Input, id);
    return updatedInput ? { permissionDecision: 'allow', updatedInput } : {};
  }

  const before: HookCallback = async (event, _id, { signal }) => {
    if (event.hook_event_name !== 'PreToolUse') return {};
    const outputsDir = realPath(event.transcript_path.replace(/\.jsonl$/, '/tool-results'));
    place = { cwd: event.cwd, outputsDir };
    // Claude Code goes on when a hook throws.
    const decision = await decide(event, signal).catch((error: unknown) =>
      deny(`This call could not be checked: ${String(error)}`),
    );
    if (decision.permissionDecision === 'deny' || signal.aborted) holds.release(event.tool_use_id);
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } };
  };

  function endCall(id: string): void {
    holds.release(id);
    if (running.delete(id)) releaseIfIdle();
  }

  const after: HookCallback = (event, id = '') => {
    if (event.hook_event_name !== 'PostToolBatch') endCall(id);
    else for (const call of event.tool_calls) endCall(call.tool_use_id);
    return Promise.resolve({});
  };

  async function permit(action: Action, id: string, signal: AbortSignal): Promise<Ruling> {
    if ('path' in action) return holds.permitFile(id, action, (file) => host.permit(file, signal));
    if (action.kind === 'connect') {
      remembersAHost = true;
      return askForHost(action.host, signal);
    }
    const ruling = await host.permit(action, signal);
    if (action.kind !== 'web' || ruling.is !== 'allowed') return ruling;
    return judgeWhereItLeads(action.url, host.env);
  }

  const canUseTool: CanUseTool = async (tool, input, { signal, toolUseID }) => {
    const confined = running.get(toolUseID)?.confined;
    if (confined) return { behavior: 'allow', updatedInput: confined };
    const action = actionFor(tool, input);
    const ruling = action ? await permit(action, toolUseID, signal) : ALLOW;
    if (ruling.is === 'refused') return { behavior: 'deny', message: ruling.reason };
    const prepared = await prepare(action, input, toolUseID);
    return { behavior: 'allow', updatedInput: prepared ?? input };
  };

  return {
    options: {
      canUseTool,
      hooks: {
        // It waits for `beforeWrite`, however long that takes.
        PreToolUse: [{ hooks: [before], timeout: Math.floor(MAX_TIMER_MS / 1000) }],
        PostToolUse: [{ hooks: [after] }],
        PostToolUseFailure: [{ hooks: [after] }],
        PostToolBatch: [{ hooks: [after] }],
      },
    },
    remembersAHost: () => remembersAHost,
    endCall,
    async endRun() {
      await shell?.endRun();
      holds.releaseAll();
      running.clear();
      releaseIfIdle();
      if (boundary) tidyClaudeFolder(boundary.cwd);
    },
  };
}
