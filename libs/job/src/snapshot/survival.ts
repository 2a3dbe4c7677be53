import { MB } from './folder';

/*
 * Tells an edit from a loss. A file's uncommitted work is the lines that its committed version
 * lacks. An edit changes some of their words, and a loss takes most of them away.
 */

/** Past this, files are compared by size alone. */
const LARGEST_TEXT = MB;

const isText = (bytes: Buffer) => bytes.length <= LARGEST_TEXT && !bytes.includes(0);

const linesOf = (bytes?: Buffer): string[] =>
  (bytes?.toString() ?? '').split('\n').flatMap((line) => line.trim() || []);

export const textLines = (bytes?: Buffer): string[] =>
  bytes && isText(bytes) ? linesOf(bytes) : [];

/** Scripts that are written without spaces count by the character. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu;

const wordsOf = (lines: string[]): string[] => lines.join(' ').toLowerCase().match(WORD) ?? [];

/** Long words are names and values, and short ones are syntax. */
const weight = (words: string[]) => words.reduce((sum, word) => sum + word.length, 0);

/** Each of `taken` takes away one equal item. */
function without(items: string[], taken: string[]): string[] {
  const left = new Map<string, number>();
  for (const item of taken) left.set(item, (left.get(item) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(item) ?? 0;
    left.set(item, count - 1);
    return count <= 0;
  });
}

/** Whether `now` is an edit of `work`, and not something else in its place. */
export function isEditOf(work: Buffer, now: Buffer, committed?: Buffer): boolean {
  if (!isText(work) || !isText(now)) return now.length * 2 >= work.length;
  const base = linesOf(committed);
  const [own, added] = [without(linesOf(work), base), without(linesOf(now), base)];
  // The work is only a deletion, which holds for as long as the lines stay away.
  if (own.length === 0) {
    const deleted = without(base, linesOf(work));
    return (
      deleted.length === 0 || without(deleted, without(linesOf(now), linesOf(work))).length > 0
    );
  }
  const gone = without(wordsOf(without(own, added)), wordsOf(without(added, own)));
  return weight(gone) * 2 <= weight(wordsOf(own));
}

/** Whether the lines of `work` are among the `others`, as in a rename or a split. */
export function hasMovedInto(work: Buffer, others: Set<string>, committed?: Buffer): boolean {
  if (!isText(work)) return false;
  const own = without(linesOf(work), linesOf(committed));
  const gone = own.filter((line) => !others.has(line));
  return weight(wordsOf(gone)) * 4 < weight(wordsOf(own));
}
