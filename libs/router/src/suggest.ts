import type { CommandDefinition } from './command';

/** The name of the command that someone who typed `typed` probably meant. */
export function suggest(typed: string, commands: readonly CommandDefinition[]): string | undefined {
  // A name may hold digits and `_`, but they may also be an id that was typed without its space.
  const [whole = ''] = typed.split(/[^\p{L}\p{N}_]/u, 1);
  const [word = ''] = typed.split(/[^\p{L}]/u, 1);
  const names = commands.map(({ name }) => name);
  // One letter is a slip away from any other, and begins too many words to say anything.
  const long = whole.length < 2 ? [] : names.filter((name) => name.length > 1);
  const nearest = (text: string) =>
    long.find((name) => withinSlips(text, name, 1)) ??
    long.find((name) => name.startsWith(text) || text.startsWith(name)) ??
    long.find((name) => name.length > 5 && withinSlips(text, name, 2));
  return (
    commands.find(({ suggestFor }) => suggestFor?.includes(whole) || suggestFor?.includes(word))
      ?.name ??
    long.find((name) => /[\d_]/.test(name) && withinSlips(whole, name, 1)) ??
    names.find((name) => name === word) ??
    (word.length < 2 ? undefined : nearest(word))
  );
}

/** A slip is a letter added, dropped, changed, or swapped with the next. */
function withinSlips(a: string, b: string, slips: number): boolean {
  if (slips < 0 || Math.abs(a.length - b.length) > slips) return false;
  if (!a || !b) return true;
  if (a[0] === b[0]) return withinSlips(a.slice(1), b.slice(1), slips);
  const skip = (inA: number, inB: number) => withinSlips(a.slice(inA), b.slice(inB), slips - 1);
  return skip(1, 0) || skip(0, 1) || skip(1, 1) || (a[0] === b[1] && a[1] === b[0] && skip(2, 2));
}
