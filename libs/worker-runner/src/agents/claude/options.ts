import type { HookCallback, Options } from '@anthropic-ai/claude-agent-sdk';
import type { WorkerSettings } from '../../settings';
import type { AgentHost, AgentRunOptions } from '../agent';
import type { Confined } from './confine';
import { serveHostTools } from './host-tools';
import { claudeExecutable, type Sdk } from './installation';
import { instructionHooks, subagentsOf } from './instructions';
import { withQuestions } from './questions';
import { HOST_SERVER } from './tools';

/** These would leave work behind a run, or start a turn that nobody asked for. */
const SELF_STARTING_TOOLS = [
  'CronCreate',
  'CronDelete',
  'CronList',
  'Monitor',
  'RemoteTrigger',
  'ScheduleWakeup',
  'SetGoal',
  'Workflow',
];

/** These set up Claude Code's terminal, which a worker does not have. */
const TERMINAL_SUBAGENTS = ['Agent(statusline-setup)', 'Agent(claude)'];

const OWN_ENV = {
  // Its advice on git is for a person's checkout: it guesses the main branch, and counts on `gh`.
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_CRON: '1',
  CLAUDE_CODE_DISABLE_WORKFLOWS: '1',
  CLAUDE_CODE_RESUME_INTERRUPTED_TURN: undefined,
  DISABLE_AUTOUPDATER: '1',
};

/** How a process reaches the run that it is serving. */
export interface Wiring {
  run: () => AgentRunOptions;
  /** Called after a turn's tools, before the next request to the model. */
  betweenTurns: HookCallback;
}

/** Adds what a worker is to what it is confined by. */
export function optionsFor(
  sdk: Sdk,
  settings: WorkerSettings,
  {
    options: confined,
    note,
    instructions,
  }: Pick<Confined, 'options' | 'note'> & Pick<AgentHost, 'instructions'>,
  { run, betweenTurns }: Wiring,
): Options {
  const { cwd, model, effort, maxTurns, systemPrompt, hostTools = [] } = settings;
  const append = note ? [note, systemPrompt].filter(Boolean).join('\n\n') : systemPrompt;
  const { env, hooks, disallowedTools = [] } = confined;
  const told = instructionHooks(instructions, run);
  const searchesTools = Array.isArray(confined.tools) && confined.tools.includes('ToolSearch');
  return {
    ...confined,
    cwd,
    model,
    effort,
    maxTurns,
    // Without `snapshot: false`, a resumed thread keeps its first system prompt.
    systemPrompt: { type: 'preset', preset: 'claude_code', append, snapshot: false },
    // A given title saves the request to the model that would make one up.
    title: 'Citadel worker',
    // On the command line, every user of the machine could read them.
    settingsDelivery: 'initialize',
    mcpServersDelivery: 'initialize',
    includePartialMessages: true,
    pathToClaudeCodeExecutable: claudeExecutable(),
    // Where tools cannot be searched for, the model would be offered a placeholder for that.
    env: { ...env, ...OWN_ENV, ...(!searchesTools && { ENABLE_TOOL_SEARCH: 'false' }) },
    disallowedTools: [...disallowedTools, ...SELF_STARTING_TOOLS, ...TERMINAL_SUBAGENTS],
    agents: subagentsOf(instructions),
    canUseTool: withQuestions(confined.canUseTool, run),
    hooks: {
      ...hooks,
      ...told,
      PostToolUse: [...(hooks?.PostToolUse ?? []), ...told.PostToolUse],
      PostToolBatch: [...(hooks?.PostToolBatch ?? []), { hooks: [betweenTurns] }],
    },
    mcpServers: {
      ...(settings.access === 'write' && settings.mcpServers),
      ...(hostTools.length > 0 && { [HOST_SERVER]: serveHostTools(sdk, hostTools, run) }),
    },
  };
}
