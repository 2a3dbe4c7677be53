import { promises as dns } from 'node:dns';
import type { CanUseTool, HookCallback, Options } from '@anthropic-ai/claude-agent-sdk';
import { unshareHardLinks } from '../../sandbox/hard-links';
import { hostOf, judgeAddresses } from '../../sandbox/host-rules';
import { judge, mayChangeFiles, type Policy } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import { settle, type Ask } from '../../sandbox/permissions';
import { holdPlaceholders, tidyClaudeFolder } from '../../sandbox/placeholders';
import { ALLOW, refuse, type Verdict } from '../../sandbox/verdict';
import { MAX_TIMER_MS } from '../../max-timer';
import type { WorkerSettings } from '../../settings';
import { actionOf, NETWORK_REQUEST } from './tools';

export interface Gate {
  options: Required<Pick<Options, 'hooks' | 'canUseTool'>>;
  endRun: () => void;
  isSpent: () => boolean;
}

interface Context {
  settings: WorkerSettings;
  ask: Ask;
  prepareWrite: () => Promise<string | undefined>;
  isProxied: boolean;
  recordsDir?: string;
}

/**
 * Puts every tool call before `judge`. The hook sees each one, even those that Claude Code would
 * approve by itself; `canUseTool` may wait as long as the owner takes.
 */
export function openGate(policy: Policy, context: Context): Gate {
  const { settings, ask, isProxied, recordsDir } = context;
  const { boundary } = policy;
  const running = new Map<string, { command: string; release: () => void }>();
  let place: { cwd: string; outputsDir?: string } = { cwd: settings.cwd };
  let isSpent = false;

  const actionFor = (tool: string, input: unknown) =>
    actionOf(tool, input as Record<string, unknown>, { ...settings, cwd: place.cwd });

  async function prepared(verdict: Verdict, tool: string, input: unknown): Promise<Verdict> {
    const action = verdict.is === 'allowed' && actionFor(tool, input);
    if (!action || !mayChangeFiles(action)) return verdict;
    const reason = await context.prepareWrite().catch(String);
    return reason === undefined ? verdict : refuse(reason);
  }

  function verdictOn(tool: string, input: unknown): Verdict {
    try {
      const { isolation, mode } = input as Record<string, unknown>;
      if (tool === 'Agent' && (isolation ?? mode)) {
        return refuse('A subagent works in your folder, as you do. Leave out isolation and mode.');
      }
      const action = actionFor(tool, input);
      return action ? judge(action, policy, place.outputsDir) : ALLOW;
    } catch (error) {
      // Claude Code goes on when a hook throws.
      return refuse(`This call could not be checked: ${String(error)}`);
    }
  }

  function finish(id: string) {
    running.get(id)?.release();
    running.delete(id);
  }

  const before: HookCallback = async (event, _id, { signal }) => {
    if (event.hook_event_name !== 'PreToolUse') return {};
    const outputsDir = realPath(event.transcript_path.replace(/\.jsonl$/, '/tool-results'));
    place = { cwd: event.cwd, outputsDir };
    let verdict = await prepared(
      verdictOn(event.tool_name, event.tool_input),
      event.tool_name,
      event.tool_input,
    );
    if (boundary && event.tool_name === 'Bash' && verdict.is !== 'refused') {
      const failure = await unshareHardLinks(boundary, signal).catch(String);
      if (failure ?? signal.aborted) verdict = refuse(failure ?? 'The run was stopped.');
    }
    if (boundary && event.tool_name === 'Bash' && verdict.is === 'allowed') {
      const { command } = event.tool_input as { command: string };
      running.set(event.tool_use_id, { command, release: holdPlaceholders(boundary, recordsDir) });
    }
    // Claude Code fetches from some hosts unasked, which would skip the check of their addresses.
    if (verdict.is === 'allowed' && event.tool_name !== 'WebFetch') return {};
    const decision =
      verdict.is === 'refused'
        ? ({ permissionDecision: 'deny', permissionDecisionReason: verdict.reason } as const)
        : ({ permissionDecision: 'ask' } as const);
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } };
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
    verdict = await prepared(await settle(verdict, ask, signal), tool, input);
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
        PreToolUse: [{ hooks: [before], timeout: Math.floor(MAX_TIMER_MS / 1000) }],
        PostToolUse: afterCommands,
        PostToolUseFailure: afterCommands,
      },
    },
    isSpent: () => isSpent,
    endRun() {
      for (const id of running.keys()) finish(id);
      if (boundary) tidyClaudeFolder(boundary.cwd);
    },
  };
}
