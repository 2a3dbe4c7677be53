// Phone keyboards and the clipboard add characters that nobody sees or means.
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const LEADING_BLANKS = /^[\s\p{Default_Ignorable_Code_Point}]+/u;
const WORD = /[^\s,;，、]+/gu;
const ID_IN_WORD = /[\p{L}\p{N}_-](?:.*[\p{L}\p{N}_-])?/u;

// Punctuation ends a name only before a space, so that `/d.ts` is not `/d`.
const END_OF_NAME = /^(?:[.!?…;]*(?:\s|$)|[,:，：])/u;

/** Drops the spaces around a text, and the invisible marks before it. */
export function trim(text: string): string {
  return text.replace(LEADING_BLANKS, '').trimEnd();
}

export function withoutInvisibles(text: string): string {
  return text.replace(INVISIBLE, '');
}

/** What follows a name and its punctuation, or nothing if the name does not end here. */
export function afterName(rest: string): string | undefined {
  const end = END_OF_NAME.exec(rest);
  return end ? trim(rest.slice(end[0].length)) : undefined;
}

/** Each id in a text, freed of quotes and punctuation, and where the text goes on after it. */
export function* idsIn(text: string): Generator<{ id: string; end: number }, undefined> {
  for (const word of text.matchAll(WORD)) {
    const id = ID_IN_WORD.exec(withoutInvisibles(word[0]))?.[0];
    if (id) yield { id, end: word.index + word[0].length };
  }
}

/** The ids in a text as first written, each once whatever its case. */
export function distinctIds(text: string): string[] {
  const ids = new Map<string, string>();
  for (const { id } of idsIn(text)) {
    if (!ids.has(id.toLowerCase())) ids.set(id.toLowerCase(), id);
  }
  return [...ids.values()];
}

/** Drops the backticks around a whole text, which come along when it is copied from Markdown. */
export function withoutBackticks(text: string): string {
  return /^`{1,3}([^`]+)`{1,3}\.?$/.exec(text)?.[1]?.trim() ?? text;
}
