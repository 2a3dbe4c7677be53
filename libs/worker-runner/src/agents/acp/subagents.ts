import { sections } from '@citadel/plain-text';
import type { Subagent } from '../../instructions/subagents';
import { objectOf, string, type Reply, type Tool } from '../tools/tool';

const GENERAL: Subagent = {
  name: 'general-purpose',
  description: 'Searches, reads and does work of several steps.',
  prompt: '',
};

const NEVER = ['Agent', 'AskUserQuestion'];

/** A list may narrow a tool, as in `Bash(git:*)`. */
const names = (list: string[], tool: string) => list.some((one) => one.split('(')[0] === tool);

export const mayUse = ({ tools, disallowedTools = [] }: Subagent, tool: string): boolean =>
  !names([...NEVER, ...disallowedTools], tool) && (!tools || names(tools, tool));

/** A subagent shares the worker's system prompt and tools, so its first message says how it differs. */
export const briefFor = ({ name, prompt, tools }: Subagent): string =>
  sections(
    `In this conversation you are the subagent "${name}". The worker that your system prompt describes gives you the task below. Do only that, and leave it to the worker to hand work in or ask the user. Your last message is all that it gets back.`,
    tools && `You may use only these tools: ${tools.join(', ')}.`,
    prompt,
  );

export function agentTool(
  subagents: Subagent[],
  delegate: (subagent: Subagent, task: string) => Promise<Reply>,
): Tool<{ prompt: string; subagent_type?: string }> {
  const byName = new Map([GENERAL, ...subagents].map((one) => [one.name, one]));
  return {
    name: 'Agent',
    description: sections(
      'Gives a task to a subagent, which knows nothing of this conversation, and waits for its report. Use it for work whose details you need not keep. The subagents:',
      [...byName.values()].map(({ name, description }) => `- ${name}: ${description}`).join('\n'),
    ),
    input: objectOf(
      { description: string('The task in a few words.'), prompt: string('The whole task.') },
      { subagent_type: { ...string(`Default: ${GENERAL.name}.`), enum: [...byName.keys()] } },
    ),
    serve: ({ prompt, subagent_type: name = GENERAL.name }) =>
      delegate(byName.get(name) ?? GENERAL, prompt),
  };
}
