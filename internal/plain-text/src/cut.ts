import { graphemeCut } from './graphemes';

const BREAKS = ['\n\n', '\n', '. ', ' '];

/** The best place to cut in the second half of a range: after a paragraph, line, sentence or word. */
export function bestCut(text: string, start: number, end: number): number {
  if (end >= text.length) return text.length;
  const half = Math.ceil((start + end) / 2);
  const window = text.slice(half, end);
  for (const mark of BREAKS) {
    const index = window.lastIndexOf(mark);
    if (index >= 0) return graphemeCut(text, start, half + index + mark.length);
  }
  return graphemeCut(text, start, end);
}
