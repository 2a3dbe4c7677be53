import { isUtf8 } from 'node:buffer';

/*
 * A file's name is bytes, and need not be UTF-8. In one that is not, each byte past ASCII stands as
 * a private-use character, so that git and the file system get back the name that git gave.
 */
const STAND_IN = 0x10ff00;

/** Names that end in NUL, as text. */
export function decodeNames(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[^\0]+/g, (name) => {
    const raw = Buffer.from(name, 'latin1');
    const standIn = (byte: string) => String.fromCodePoint(STAND_IN + byte.charCodeAt(0));
    return isUtf8(raw) ? raw.toString() : name.replace(/[\x80-\xff]/g, standIn);
  });
}

export function encodeNames(text: string): Buffer {
  const pieces = text.split(/([\u{10ff80}-\u{10ffff}])/u);
  return Buffer.concat(
    pieces.map((piece, at) =>
      at % 2 ? Buffer.of((piece.codePointAt(0) ?? 0) - STAND_IN) : Buffer.from(piece),
    ),
  );
}
