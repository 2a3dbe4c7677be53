import { stripVTControlCharacters } from 'node:util';
import { failuresIn, NEW_FAILURES } from './failures';

/** Where TAP, Node, jest, Go and Cargo begin to explain a failure. Passing tests may follow it. */
const EXPLANATION =
  /^[ \t]*(?:not ok \d|✖ failing tests:|● (?!Console)|--- FAIL: |---- .+ stdout ----).*/gm;
/** Frames of Node itself and of installed packages, which would crowd out the error. */
const FOREIGN_FRAME =
  /^[ \t]+(?:at )?(?:\S.* \()?(?:node:|\S*\/node_modules\/)\S+:\d+:\d+\)?(?: \{)?\n/gm;

/**
 * The `limit` characters of a failed check's output that best say why: its first failure that is
 * not an old one, or its end. The note that names the new ones is added.
 */
export function excerpt(whole: string, limit: number): string {
  const text = stripVTControlCharacters(whole).replaceAll(FOREIGN_FRAME, '');
  const note = NEW_FAILURES.exec(text)?.[0] ?? '';
  const output = text.slice(0, text.length - note.length).trim();
  const explained = [...output.matchAll(EXPLANATION)];
  const isNew = ([line]: RegExpMatchArray) => failuresIn(line).some((name) => note.includes(name));
  const first = explained.find(isNew) ?? explained[0];
  const start = Math.max(Math.min(first?.index ?? Infinity, output.length - limit), 0);
  const [before, after] = [start > 0 ? '…' : '', start + limit < output.length ? '…' : ''];
  return before + output.slice(start, start + limit).toWellFormed() + after + note;
}
