/** At most about `limit` characters: the first quarter and the rest from the end, where errors are. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit / 4);
  const gap = `\n[${text.length - limit} characters left out]\n`;
  return text.slice(0, head) + gap + text.slice(head - limit);
}

/** Like `clip`, but half of what is kept is the text from `at` on. */
export function clipAround(text: string, at: number, limit: number): string {
  if (text.length <= limit) return text;
  const end = at + limit / 2;
  return (
    clip(text.slice(0, at), limit / 8) +
    text.slice(at, end) +
    clip(text.slice(end), (limit * 3) / 8)
  );
}
