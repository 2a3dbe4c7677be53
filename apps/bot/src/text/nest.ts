import { splitsPair } from '@citadel/plain-text';
import { endOf } from './rewrite';
import type { Entity, Rich } from './rich';

export const isCode = ({ type }: Entity): boolean => type === 'code' || type === 'pre';
export const isQuote = ({ type }: Entity): boolean => type.endsWith('blockquote');

/**
 * The entities in order, nested as Telegram allows. Telegram would repair them by itself, but its
 * repairs add entities, and those past the hundredth vanish.
 */
export function nest({ text, entities }: Rich): Entity[] {
  const nested: Entity[] = [];
  let parents: Entity[] = [];
  const whole = (index: number) => (splitsPair(text, index) ? index + 1 : index);
  for (const given of entities.toSorted(outerFirst)) {
    const offset = whole(given.offset);
    parents = parents.filter((parent) => endOf(parent) > offset);
    const end = Math.min(whole(endOf(given)), text.length, ...parents.map(endOf));
    const entity = { ...given, offset, length: end - offset };
    if (end <= offset || !parents.every((parent) => mayHold(parent, entity))) continue;
    if (isCode(entity)) {
      // Telegram allows no style on code, so each one around it is split in two.
      parents = parents.map((parent) => {
        if (isQuote(parent)) return parent;
        const rest = { ...parent, offset: end, length: endOf(parent) - end };
        parent.length = offset - parent.offset;
        nested.push(rest);
        return rest;
      });
    }
    nested.push(entity);
    parents.push(entity);
  }
  return nested.filter(({ length }) => length > 0).sort(outerFirst);
}

function mayHold(parent: Entity, child: Entity): boolean {
  if (parent.type === child.type || isCode(parent) || isQuote(child)) return false;
  return !(parent.type === 'text_link' && isCode(child));
}

const outerFirst = (a: Entity, b: Entity) => a.offset - b.offset || b.length - a.length;
