import { paragraphs, type Rich } from './rich';
import { split } from './split';

/** A group takes 20 messages a minute, so more pieces than this would hold up all others. */
const MOST_PIECES = 15;

export const ABRIDGED = 'That is too long for the chat. This file has all of it.';

/** The start and the end of a text that would flood the chat. Nothing for a shorter one. */
export function abridge(text: Rich): Rich | undefined {
  const pieces = split(text);
  return pieces.length > MOST_PIECES ? paragraphs(pieces[0], '[…]', pieces.at(-1)) : undefined;
}
