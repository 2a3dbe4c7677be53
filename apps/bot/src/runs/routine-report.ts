import { segmentsOf } from './drafts';
import type { Answer } from './store';

export const ROUTINE_INSTRUCTIONS =
  'This thread is a routine: a clock sends its messages, and the owner reads your answer later, so ' +
  'ask nothing, and state what you assume. Look afresh each time, and do not report or draft again ' +
  'what you have earlier in this thread. If you could not do the task, say why. If you did, and ' +
  'nothing is new and worth their time, answer only NOTHING_TO_REPORT';

/** A line that says so, with whatever marks a model puts around it. */
const NOTHING = /^\W*NOTHING_TO_REPORT\b\W*$/;

/** What the owner gets of a routine's answer, if anything. A spec in it is always filed. */
export function reportOf(answer: Answer): Answer | undefined {
  const rows = answer.text.trim().split('\n');
  const last = rows.at(-1);
  if (last && !NOTHING.test(last)) return answer;
  if (segmentsOf(answer).every(({ kind }) => kind === 'text')) return undefined;
  return { ...answer, text: rows.filter((row) => !NOTHING.test(row)).join('\n') };
}
