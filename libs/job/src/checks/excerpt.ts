import { stripVTControlCharacters } from 'node:util';

/** Where test runners, and then compilers, begin to explain a failure. Passing tests may follow. */
const EXPLANATION =
  /^[ \t]{0,40}(?:not ok \d|✖ failing tests:|✘ |● (?!Console)|FAIL {2}|--- FAIL: |---- .+ stdout ----|___+ .{1,300} ___+$|(?:FAIL|ERROR): |\d+ failing$|\[ERROR\] |\S.{0,300} FAILED$|error(?:\[E\d+\])?: |\S+: error\b).*/gm;
/** Frames of Node itself and of installed packages, which would crowd out the error. */
const FOREIGN_FRAME =
  /^[ \t]{1,40}(?:at )?(?:\S.{0,200} \()?(?:node:|\S*\/node_modules\/)\S+:\d+:\d+\)?(?: \{)?\n/gm;
/** What package managers and build tools add at the end, about themselves. */
const NOISE =
  /^(?:npm (?:notice|warn)\b|npm (?:error|ERR!)(?: A complete log| code \d| path | workspace | location | command | Lifecycle|$)|\[notice\] |.{0,9}ELIFECYCLE|info Visit |error Command failed with exit code|make(?:\[\d+\])?: \*\*\* \[|\[ERROR\] (?:$|To see the full|Re-run Maven|For more information|\[Help)|> Run with --|> Get more help).*\n?|^ *[╭┌]─+[╮┐]\n(?: *│.*\n){0,3}? *│.*[Uu]pdate available.*\n(?: *│.*\n)* *[╰└].*\n?/gm;

export const withoutNoise = (output: string): string => output.replaceAll(NOISE, '');

/** Where `output` explains the failure of the test with that name, or else last mentions it. */
export function explanationOf(output: string, name: string): number | undefined {
  const title = (name.split(' › ').at(-1) ?? name).replace(/ \(\d+\)$/, '');
  const isWhole = new RegExp(`(?<!\\w)${title.replace(/[^\w\s]/g, '\\$&')}(?!\\w)`, 'g');
  const explained = [...output.matchAll(EXPLANATION)].find(([line]) => line.match(isWhole));
  const at = explained?.index ?? [...output.matchAll(isWhole)].at(-1)?.index;
  return at === undefined ? undefined : output.lastIndexOf('\n', at) + 1;
}

/**
 * The `limit` characters of a failed command's output that best say why: from the test named
 * `about`, else from its first failure, else its end.
 */
export function excerpt(whole: string, limit: number, about?: string): string {
  const plain = stripVTControlCharacters(whole).replaceAll(FOREIGN_FRAME, '');
  const output = withoutNoise(plain).trim() || plain.trim();
  const wanted = about ? explanationOf(output, about) : undefined;
  const first = wanted ?? [...output.matchAll(EXPLANATION)][0]?.index;
  const start = Math.max(Math.min(first ?? Infinity, output.length - limit), 0);
  const [before, after] = [start > 0 ? '…' : '', start + limit < output.length ? '…' : ''];
  return before + output.slice(start, start + limit).toWellFormed() + after;
}
