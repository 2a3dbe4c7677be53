import { languageOf } from './faults/languages';
import { type Piece, piecesOf } from './pieces';

/** A file of tests, or the tests' part of a file, on both sides. It is empty where it is absent. */
export interface Edit {
  file: string;
  before: string;
  after: string;
}

/** A place where old tests no longer say what they said. */
export interface Rewrite {
  file: string;
  /** The words of the piece and of those around it, from the inside out. One may hold a test's title. */
  within: string[];
}

/**
 * Finds where a change did more to the tests than add to them. No run can show this, since a test
 * that is loosened passes in both versions. Layout, comments, order and the file do not matter.
 */
export async function findRewrites(edits: Edit[]): Promise<Rewrite[]> {
  const old: { file: string; pieces: Piece[] }[] = [];
  const present: Piece[] = [];
  for (const { file, before, after } of edits) {
    const language = languageOf(file);
    if (!language) continue;
    old.push({ file, pieces: await piecesOf(language, before) });
    present.push(...(await piecesOf(language, after)));
  }
  return old.flatMap(({ file, pieces }) =>
    lostOf(pieces, present).map((within) => ({ file, within })),
  );
}

/** The rows of a table all have the same words, and comparing each with each would take minutes. */
const MOST_NAMESAKES = 30;

const GROUP = /^(\w+\.)?(describe|suite|context)\(/;

/** What of the `old` pieces is not in force among the `present` ones, each as a `Rewrite.within`. */
function lostOf(old: Piece[], present: Piece[]): string[][] {
  const isNewGroup = (piece: Piece) =>
    GROUP.test(piece.text) && !old.some(({ words }) => words === piece.words);
  const opened = (piece: Piece): Piece[] =>
    isNewGroup(piece) ? piece.parts.flatMap(opened) : [piece];
  const free = new Set(present.flatMap(opened));
  const take = (heir?: Piece) => heir !== undefined && free.delete(heir);
  const firstFree = (most: number, fits: (heir: Piece) => boolean) => {
    const found: Piece[] = [];
    for (const heir of free) if (fits(heir) && found.push(heir) === most) break;
    return found;
  };
  const namesakesOf = ({ words }: Piece) =>
    firstFree(MOST_NAMESAKES, (heir) => heir.words === words);
  const holdsAllOf = (piece: Piece) => (heir: Piece) =>
    lostOf(piece.parts, heir.parts).length === 0;
  const changed = old
    .filter(({ text }) => !take(firstFree(1, (heir) => heir.text === text)[0]))
    .filter((piece) => !take(namesakesOf(piece).find(holdsAllOf(piece))));

  const lost = changed.flatMap((piece) => {
    const { words, parts, hasBody } = piece;
    const namesakes = namesakesOf(piece);
    if (namesakes.length === 0) return [[words]];
    // A group of tests may have been spread over several files.
    const heirs = (hasBody ? namesakes : namesakes.slice(0, 1)).flatMap((heir) => heir.parts);
    return lostOf(parts, heirs).map((within) => [...within, words]);
  });
  const isBypassed = [...free].some((added) => bypasses(added, added === present.at(-1)));
  return isBypassed ? [...lost, []] : lost;
}

const EXIT = /^(return|continue|break)$/;
const LOGGING = /^(console (log|info|warn|error)|print|t Logf?|e?println|System (out|err))\b/;

/** Whether an addition gets around old assertions, as `if (slow) return;` or `.catch(…)` do. */
function bypasses({ words, parts }: Piece, isLast: boolean): boolean {
  const first = parts.find((part) => !LOGGING.test(part.words));
  const exit = words.startsWith('if ') && first ? first.words : words;
  return /^catch\b/.test(words) || (!isLast && EXIT.test(exit));
}
