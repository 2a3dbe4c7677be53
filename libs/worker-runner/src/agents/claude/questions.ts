import type { CanUseTool } from '@anthropic-ai/claude-agent-sdk';
import type { Question } from '../../run';
import type { AgentRunOptions } from '../agent';

export const NO_ANSWER = 'No answer was given. Use your own judgement, and say what you assumed.';

/** Claude Code takes the answers to AskUserQuestion as part of the permission to use it. */
export function withQuestions(
  others: CanUseTool | undefined,
  run: () => AgentRunOptions,
): CanUseTool {
  return async (tool, input, context) => {
    if (tool !== 'AskUserQuestion') {
      return others?.(tool, input, context) ?? { behavior: 'deny', message: 'Not allowed.' };
    }
    const { onQuestion } = run();
    const answers = new Map<string, string>();
    for (const { question, options, multiSelect } of input.questions as Question[]) {
      const answer = await onQuestion({ question, options, multiSelect }, context.signal);
      answers.set(question, answer ?? NO_ANSWER);
    }
    if ([...answers.values()].every((answer) => answer === NO_ANSWER)) {
      return { behavior: 'deny', message: NO_ANSWER };
    }
    return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
  };
}
