let segmenter: Intl.Segmenter | undefined;

/**
 * The last place from `start` to `end` that is between two graphemes. One grapheme that fills the
 * whole range is cut between code points.
 */
export function graphemeCut(text: string, start: number, end: number): number {
  if (end >= text.length) return text.length;
  if (/^[\n -~]{2}$/.test(text.slice(end - 1, end + 1))) return end;
  // Making a segmenter loads its tables, which start-up should not pay for.
  segmenter ??= new Intl.Segmenter();
  const index = segmenter.segment(text.slice(start, end + 2)).containing(end - start)?.index;
  if (index) return start + index;
  return splitsPair(text, end) ? end - 1 : end;
}

/** Whether `index` is between the two halves of a surrogate pair. */
export const splitsPair = (text: string, index: number): boolean =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff;
