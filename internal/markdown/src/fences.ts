/** A fenced code block, by its offsets in the source. One still open ends with the source. */
export interface Fence {
  start: number;
  bodyStart: number;
  bodyEnd: number;
  end: number;
  /** The backticks or tildes that open it. */
  marker: string;
  /** What follows the marker, such as a language. */
  info: string;
}

/** What may stand before a fence on its line: indentation and a list's marker. */
const LEAD = /(?<=(?:^|\n)([ \t]{0,24}(?:[-*+] {1,4}|\d{1,9}[.)] {1,4})?))/y;

/** Finds the code blocks in one quick pass, so that a source can be cut without parsing it. */
export function findFences(source: string): Fence[] {
  const fences: Fence[] = [];
  let open: Fence | undefined;
  let indent = 0;
  for (const match of source.matchAll(/(````*|~~~~*)([^\n]*)\n?/g)) {
    const { 0: line, 1: marker = '', 2: rest = '', index } = match;
    LEAD.lastIndex = index;
    const lead = LEAD.exec(source)?.[1];
    if (lead === undefined) continue;
    const info = rest.trim();
    const start = index - lead.length;
    const end = index + line.length;
    if (open) {
      const tooDeep = lead.length > indent + 3;
      if (info || lead.trim() || tooDeep || !marker.startsWith(open.marker)) continue;
      Object.assign(open, { bodyEnd: start, end });
      open = undefined;
    } else if (marker.startsWith('~') || !info.includes('`')) {
      open = { start, bodyStart: end, bodyEnd: source.length, end: source.length, marker, info };
      indent = lead.length;
      fences.push(open);
    }
  }
  return fences;
}
