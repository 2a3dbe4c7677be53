import { anyOf, didYouMean } from '../schema/did-you-mean';
import type { WorkerEntry } from '../schema/workers-file';
import { engineProblems } from './engine';

/** The tools that a `chat` worker may list. None of them writes or runs anything. */
export const READ_ONLY_TOOLS: readonly string[] = Object.freeze([
  'Read',
  'Glob',
  'Grep',
  'WebSearch',
  'WebFetch',
  'AskUserQuestion',
]);

const FAMILIAR_TOOLS = [...READ_ONLY_TOOLS, 'Bash', 'Edit', 'Write', 'NotebookEdit'];

/** What a schema cannot see: the rules on a worker once it is merged with the layer beneath. */
export function brokenRules(worker: WorkerEntry, knownIds: string[]): string[] {
  const { id, type, log_category = id, tools = [] } = worker;
  const problems = type === 'chat' ? chatProblems(worker) : misspeltTools(tools);
  if (type === undefined) {
    const mend = didYouMean(id, knownIds) ?? 'Add "type": "chat", or "terminal" to let it write.';
    problems.push(`"type" is missing, and a new worker needs one. ${mend}`);
  }
  if (id === 'reviewer' && type === 'terminal') {
    problems.push('"type" must stay "chat", so that a review cannot change the work it judges.');
  }
  if (log_category === 'specs') {
    problems.push('"log_category" would be "specs", which is the log of the specs. Set another.');
  }
  return [...problems, ...engineProblems(worker)];
}

function chatProblems({ tools = [], mcp_servers = {} }: WorkerEntry): string[] {
  const mend = `List only ${anyOf(READ_ONLY_TOOLS)}, or set "type": "terminal".`;
  const problems = (tools === 'all' ? [tools] : tools)
    .filter((tool) => !READ_ONLY_TOOLS.includes(tool))
    .map((tool) => {
      const slip = FAMILIAR_TOOLS.includes(tool) ? undefined : didYouMean(tool, READ_ONLY_TOOLS);
      return `"tools" has "${tool}", but a chat worker is read-only. ${slip ?? mend}`;
    });
  if (Object.keys(mcp_servers).length > 0) {
    problems.push('"mcp_servers" is for terminal workers. Remove it, or set "type": "terminal".');
  }
  return problems;
}

// Claude Code's tools change with its version, so an unfamiliar name is let through.
function misspeltTools(tools: string[] | 'all'): string[] {
  return (tools === 'all' ? [] : tools).flatMap((tool) => {
    if (tool === 'all') return ['"tools" lists "all". Write "tools": "all", with no brackets.'];
    const meant = FAMILIAR_TOOLS.find((name) => name.toLowerCase() === tool.toLowerCase());
    return meant && meant !== tool ? [`"tools" has "${tool}". Did you mean "${meant}"?`] : [];
  });
}
