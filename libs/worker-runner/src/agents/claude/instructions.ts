import type {
  AgentDefinition,
  HookCallback,
  HookInput,
  Options,
} from '@anthropic-ai/claude-agent-sdk';
import type { AgentHost, AgentRunOptions } from '../agent';

type Instructions = AgentHost['instructions'];
type Event = 'PostToolUse' | 'SessionStart' | 'SubagentStart';

/** Of more than 10,000 characters from one hook, the model is shown only the start and a path. */
const PIECE = /[^]{1,9500}(?:\n|$)|[^]{1,4500}/gu;

/** The project's subagents. Their calls pass the worker's gate, like those of any other. */
export function subagentsOf({ subagents }: Instructions): Record<string, AgentDefinition> {
  return Object.fromEntries(subagents.map(({ name, ...definition }) => [name, definition]));
}

/** Brings Claude Code what a system prompt cannot: what depends on a file, a subagent or a compaction. */
export function instructionHooks(
  instructions: Instructions,
  run: () => AgentRunOptions,
): Required<Pick<NonNullable<Options['hooks']>, Event>> {
  const forFile = inPieces('PostToolUse', 4, ({ tool_input, agent_id }) => {
    const { file_path, notebook_path } = tool_input as Record<string, string | undefined>;
    return instructions.forFiles([file_path ?? notebook_path ?? ''], agent_id);
  });
  // A fork has the worker's system prompt.
  const forSubagent = inPieces('SubagentStart', 16, ({ agent_type }) =>
    agent_type === 'fork' ? '' : instructions.text,
  );
  const afterCompaction = inPieces('SessionStart', 16, ({ agent_id }) => {
    instructions.forget(agent_id);
    return agent_id ? instructions.text : (run().reminder?.() ?? '');
  });
  return {
    PostToolUse: [{ matcher: 'Read|Edit|Write|NotebookEdit', hooks: forFile }],
    SubagentStart: [{ hooks: forSubagent }],
    SessionStart: [{ matcher: 'compact', hooks: afterCompaction }],
  };
}

/** `count` hooks that hand over one text between them. The last takes all that is left. */
function inPieces<Name extends Event>(
  name: Name,
  count: number,
  textFor: (event: Extract<HookInput, { hook_event_name: Name }>) => string,
): HookCallback[] {
  const hookEventName: Event = name;
  const underWay = new Map<string, string[]>();
  const hook: HookCallback = (event) => {
    const key = `${event.agent_id ?? ''} ${'tool_use_id' in event ? event.tool_use_id : ''}`;
    const pieces = underWay.get(key) ?? cut(textFor(event as Parameters<typeof textFor>[0]), count);
    const [additionalContext, ...rest] = pieces;
    if (rest.length > 0) underWay.set(key, rest);
    else underWay.delete(key);
    const hookSpecificOutput = { hookEventName, additionalContext };
    return Promise.resolve(additionalContext ? { hookSpecificOutput } : {});
  };
  return Array.from({ length: count }, () => hook);
}

function cut(text: string, count: number): string[] {
  const pieces = text.match(PIECE) ?? [];
  return Array.from({ length: count }, (_, at) =>
    pieces.slice(at, at === count - 1 ? undefined : at + 1).join(''),
  );
}
