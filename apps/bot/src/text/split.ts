import { webAddress } from '@citadel/markdown';
import { bestCut, graphemeCut } from '@citadel/plain-text';
import { clean } from './clean';
import { spellOutLinks } from './links';
import { isCode, isQuote, nest } from './nest';
import { endOf } from './rewrite';
import type { Entity, Rich } from './rich';

const MAX_ENTITIES = 100;
/** Telegram refuses about 9,500 characters of entity data, and does not say how it counts them. */
const MAX_ENTITY_DATA = 8000;
const ENTITY_OVERHEAD = 60;
const VISIBLE = /[^\s\p{Default_Ignorable_Code_Point}\u2800\ufffc]/u;

/** Pieces of at most `limit` UTF-16 units that Telegram takes as they are. None for a blank text. */
export function split(source: Rich, limit = 4096): Rich[] {
  const cleaned = clean(spellOutLinks(source, (url) => webAddress(url) !== undefined));
  const { text } = cleaned;
  const entities = nest(cleaned);
  const pieces: Rich[] = [];
  let open: Entity[] = [];
  let next = 0;
  for (let start = 0; start < text.length;) {
    const candidates = [...open, ...entities.slice(next, next + MAX_ENTITIES + 1)];
    const end = pieceEnd(text, candidates, start, limit);
    const inside = candidates.filter(({ offset }) => offset < end);
    const piece = trimmed(text, inside, start, end);
    if (VISIBLE.test(piece.text)) pieces.push(piece);
    next += inside.length - open.length;
    open = inside.filter((entity) => endOf(entity) > end);
    start = end;
  }
  return pieces;
}

/** The same words with no formatting, for when it is refused. Link targets make it longer. */
export function plain(text: Rich): Rich {
  return { text: spellOutLinks(text).text, entities: [] };
}

function pieceEnd(text: string, entities: Entity[], start: number, limit: number): number {
  const room = Math.min(start + limit, firstTooMany(entities)?.offset ?? Infinity);
  // At least two units, which hold any code point, so that no piece is empty.
  const end = bestCut(text, start, Math.max(room, start + 2));
  const cutInTwo = entities.find(
    (entity) =>
      !isQuote(entity) &&
      entity.length <= limit &&
      entity.offset > start + (end - start) / 4 &&
      entity.offset < end &&
      endOf(entity) > end,
  );
  return cutInTwo ? graphemeCut(text, start, cutInTwo.offset) : end;
}

function firstTooMany(entities: Entity[]): Entity | undefined {
  let data = 0;
  return entities.find((entity, index) => {
    data += ENTITY_OVERHEAD;
    if (entity.type === 'text_link') data += entity.url.length;
    if (entity.type === 'pre') data += entity.language?.length ?? 0;
    return index === MAX_ENTITIES || data > MAX_ENTITY_DATA;
  });
}

/** A range without the whitespace around it, but for the indentation of code. */
function trimmed(text: string, entities: Entity[], start: number, end: number): Rich {
  const range = text.slice(start, end).trimEnd();
  const blank = range.length - range.trimStart().length;
  const first = start + blank;
  const code = entities.find((it) => isCode(it) && it.offset <= first && endOf(it) > first);
  const from = code ? Math.max(code.offset, start + range.lastIndexOf('\n', blank) + 1) : first;
  const to = start + range.length;
  return {
    text: text.slice(from, to),
    entities: entities.flatMap((entity) => {
      const offset = Math.max(entity.offset, from);
      const length = Math.min(endOf(entity), to) - offset;
      return length > 0 ? [{ ...entity, offset: offset - from, length }] : [];
    }),
  };
}
