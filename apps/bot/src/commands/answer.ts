import type { Project } from '../projects/project';
import type { Ask, Asks } from '../workers/asks/asks';
import type { OwnWords } from '../workers/asks/question';
import type { RunInput } from '../workers/input/input';
import type { Handler } from './request';

export const answer: Handler<'answer', 'asks'> = ({ ask, value }, _, { asks }) =>
  asks.answer(ask, { kind: 'chosen', value })
    ? undefined
    : { text: 'That is no longer waiting for an answer, so nothing was changed.' };

/** Gives a message to the latest waiting question that it is meant for. Says whether there was one. */
export function answersQuestion(
  asks: Asks,
  project: Project,
  input: RunInput,
  isMeant: (ask: Ask & { id: string }) => boolean,
): boolean {
  if (input.forwards.length) return false;
  const waiting = asks.open(project.dir).findLast((ask) => ask.takesText && isMeant(ask));
  const words: OwnWords = { kind: 'typed', value: input.text, attachments: input.attachments };
  return !!waiting && asks.answer(waiting.id, words);
}
