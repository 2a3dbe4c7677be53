import { structuredPatch } from 'diff';

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  text: string;
  /** Its number in the old file, and in the new one. */
  before?: number;
  after?: number;
}

const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'same' };
const HUNK = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)/s;

/** The lines of one edit. They have no numbers, since an edit does not say where in the file it is. */
export function editLines({ before, after }: { before: string; after: string }): DiffLine[] {
  const ended = (text: string) => text.replace(/[^\n]$/, '$&\n');
  const { hunks } = structuredPatch('', '', ended(before), ended(after), '', '', { context: 2 });
  return hunks.flatMap(({ lines }, index) => [...(index > 0 ? [gap()] : []), ...lines.map(lineOf)]);
}

/** The lines of one file's hunks, which may end anywhere. */
export function hunkLines(hunks: string): DiffLine[] {
  // A carriage return is worth showing only where some lines have none, as when that is the change.
  const isMixed = /(?<=\n)[-+ ][^\n]*(?<!\r)\n(?!\\)/.test(hunks);
  const texts = (isMixed ? hunks : hunks.replaceAll('\r\n', '\n')).split('\n').filter(Boolean);
  let [before, after] = [0, 0];
  return texts.flatMap((text): DiffLine | [] => {
    const hunk = HUNK.exec(text);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return before > 1 || after > 1 ? gap(hunk[3]) : [];
    }
    const line = lineOf(text);
    if (line.kind === 'same' || line.kind === 'removed') line.before = before++;
    if (line.kind === 'same' || line.kind === 'added') line.after = after++;
    return line;
  });
}

/** Stands for lines that are left out. `within` is git's guess at the function that follows. */
const gap = (within = ''): DiffLine => ({ kind: 'note', text: `⋯ ${within}`.trim() });

function lineOf(line: string): DiffLine {
  const kind = KINDS[line.charAt(0)];
  return kind ? { kind, text: line.slice(1) } : { kind: 'note', text: line.replace(/^\\ /, '') };
}

/** The lines from `start` to just before `end`. */
export interface Stretch {
  start: number;
  end: number;
  isShown: boolean;
}

/** Cuts `length` lines wherever `isShown` changes, and those that are shown into at most `most`. */
export function stretchesOf(length: number, isShown: (index: number) => boolean, most: number) {
  const stretches: Stretch[] = [];
  for (let index = 0; index < length; index++) {
    const [last, shown] = [stretches.at(-1), isShown(index)];
    if (last?.isShown === shown && (!shown || last.end - last.start < most)) last.end++;
    else stretches.push({ start: index, end: index + 1, isShown: shown });
  }
  return stretches;
}
