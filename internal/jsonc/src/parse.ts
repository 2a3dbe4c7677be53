import { parser } from './parser';

/** A stretch of a text. */
export interface Span {
  offset: number;
  length: number;
}

export const endOf = ({ offset, length }: Span): number => offset + length;

export interface ParsedJsonc {
  value: unknown;
  /** The text without its comments and trailing commas. */
  json: string;
  comments: Span[];
}

/** `fault` is a place and a mend, to follow "invalid JSON". It quotes no value: one may be secret. */
type Result = ParsedJsonc | { fault: string };

const MENDS: Record<string, string> = {
  CloseBraceExpected: 'Add the missing }.',
  CloseBracketExpected: 'Add the missing ].',
  ColonExpected: 'Add a colon after the field name.',
  CommaExpected: 'Add a comma before this.',
  EndOfFileExpected: 'Remove what follows the closing bracket.',
  InvalidCharacter: 'Write a line break in a text as \\n, and a tab as \\t.',
  InvalidEscapeCharacter: 'Write a backslash as \\\\.',
  PropertyNameExpected: 'Add a field in double quotes.',
  UnexpectedEndOfComment: 'Close the comment with */.',
  UnexpectedEndOfString: 'Close the text with a double quote on the same line.',
  ValueExpected: 'Add a value, or remove the comma before this.',
};
const STRAY_MEND = 'Remove this, or put it in straight double quotes if it is text.';

/** Reads JSON as people write it. Comments and trailing commas pass, and a repeated key does not. */
export function parseJsonc(text: string): Result {
  try {
    const value: unknown = JSON.parse(text);
    // `JSON.parse` keeps only the last of a repeated key, which leaves fewer keys than were written.
    if (keysIn(value) === keysWritten(text)) return { value, json: text, comments: [] };
  } catch {
    // The slower parser accepts the text, or finds the place of the fault.
  }
  try {
    return parseLeniently(withPlainSpaces(text));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { fault: 'at line 1. Its brackets are nested too deeply.' };
  }
}

/** Text that was copied from a page or a chat has no-break spaces between its values. Offsets stay. */
export function withPlainSpaces(text: string): string {
  const unusualSpace = /[^\S \t\r\n]/g;
  if (text.search(unusualSpace) === -1) return text;
  const scanner = parser().createScanner(text);
  let plain = '';
  while (plain.length < text.length) {
    scanner.scan();
    const token = text.slice(plain.length, scanner.getPosition());
    plain += /^["/]/.test(token) ? token : token.replace(unusualSpace, ' ');
  }
  return plain;
}

function parseLeniently(text: string): Result {
  const { visit, printParseErrorCode } = parser();
  const comments: Span[] = [];
  const trailingCommas: Span[] = [];
  /** For each open object, the line of each of its keys. */
  const objects: Map<string, number>[] = [];
  let lastComma: Span | undefined;
  let fault: string | undefined;

  const fail = (line: number, column: number, mend: string) => {
    fault ??= `at line ${line + 1}, column ${column + 1}. ${mend}`;
  };
  const onValue = () => void (lastComma = undefined);
  const onClose = () => {
    if (lastComma) trailingCommas.push(lastComma);
    lastComma = undefined;
  };
  visit(
    text,
    {
      onObjectBegin() {
        onValue();
        objects.push(new Map());
      },
      onObjectProperty(key, _offset, _length, line, column) {
        const first = objects.at(-1)?.get(key);
        if (first === undefined) objects.at(-1)?.set(key, line + 1);
        else fail(line, column, `${JSON.stringify(key)} is already on line ${first}. Keep one.`);
      },
      onObjectEnd() {
        onClose();
        objects.pop();
      },
      onArrayBegin: onValue,
      onArrayEnd: onClose,
      onLiteralValue: onValue,
      onSeparator(separator, offset, length) {
        if (separator === ',') lastComma = { offset, length };
      },
      onComment: (offset, length) => void comments.push({ offset, length }),
      onError(code, _offset, _length, line, column) {
        fail(line, column, MENDS[printParseErrorCode(code)] ?? STRAY_MEND);
      },
    },
    { allowTrailingComma: true },
  );
  if (fault !== undefined) return { fault };
  const json = without(text, [...comments, ...trailingCommas]);
  return { value: JSON.parse(json), json, comments };
}

/** Cuts out each span, with the blanks before it. */
function without(text: string, spans: Span[]): string {
  let kept = '';
  let position = 0;
  for (const { offset, length } of spans.sort((a, b) => a.offset - b.offset)) {
    kept += text.slice(position, offset).trimEnd();
    position = offset + length;
  }
  return kept + text.slice(position);
}

function keysIn(root: unknown): number {
  let count = 0;
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== 'object' || value === null) continue;
    const children: unknown[] = Object.values(value);
    if (!Array.isArray(value)) count += children.length;
    for (const child of children) if (typeof child === 'object') pending.push(child);
  }
  return count;
}

/** In valid JSON, each colon outside a string follows a key. */
function keysWritten(json: string): number {
  let count = 0;
  for (let index = 0; index < json.length; index++) {
    if (json[index] === ':') count++;
    else if (json[index] === '"') index = closingQuote(json, index);
  }
  return count;
}

function closingQuote(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
}
