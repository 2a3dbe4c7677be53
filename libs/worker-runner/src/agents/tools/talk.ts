import type { Question } from '../../run';
import { NO_ANSWER } from '../claude/questions';
import { flag, objectOf, string, type Tool } from './tool';

const listOf = (items: object) => ({ type: 'array', items });

export const askUserQuestion: Tool<{ questions: (Partial<Question> & { question: string })[] }> = {
  name: 'AskUserQuestion',
  description:
    'Asks the user, and waits for the answers. Give two to four options for each question. The user can also answer in their own words.',
  input: objectOf({
    questions: listOf(
      objectOf(
        {
          question: string(),
          options: listOf(objectOf({ label: string('A few words.') }, { description: string() })),
        },
        { multiSelect: flag('Several options may be chosen.') },
      ),
    ),
  }),
  async serve({ questions }, { options: { onQuestion }, signal }) {
    const lines = [];
    for (const { question, options = [], multiSelect = false } of questions) {
      const answer = await onQuestion({ question, options, multiSelect }, signal);
      lines.push(
        `${question}\n${answer === undefined ? NO_ANSWER : `The user answered: ${answer}`}`,
      );
    }
    return { text: lines.join('\n\n') };
  },
};

/** The list lives in the thread's history. */
export const todoWrite: Tool = {
  name: 'TodoWrite',
  description: 'Replaces your to-do list, for work of many steps.',
  input: objectOf({
    todos: listOf(
      objectOf({
        content: string(),
        status: { type: 'string', enum: ['pending', 'in_progress', 'completed'] },
      }),
    ),
  }),
  serve: () => Promise.resolve({ text: 'Noted.' }),
};
