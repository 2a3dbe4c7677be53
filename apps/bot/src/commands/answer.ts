import type { Ask } from '../workers/asks/asks';
import type { Spoken } from '../workers/asks/question';
import type { RunInput } from '../workers/input/input';
import type { Handler, Request } from './request';

export const answer: Handler<'answer'> = ({ ask, value }, { bot }) =>
  bot.asks.answer(ask, { kind: 'chosen', value })
    ? undefined
    : { text: 'That is no longer waiting for an answer, so nothing was changed.' };

/** Gives a message to the latest waiting question that it is meant for. Says whether there was one. */
export function answersQuestion(
  { bot, project }: Request,
  input: RunInput,
  isMeant: (ask: Ask & { id: string }) => boolean,
): boolean {
  if (input.forwards.length) return false;
  const waiting = bot.asks.open(project.dir).findLast((ask) => ask.takesText && isMeant(ask));
  const spoken: Spoken = { kind: 'typed', value: input.text, attachments: input.attachments };
  return !!waiting && bot.asks.answer(waiting.id, spoken);
}
