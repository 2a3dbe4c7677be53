/** At most about `limit` characters: the first quarter and the rest from the end, where errors are. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit / 4);
  const gap = `\n[${text.length - limit} characters left out]\n`;
  return text.slice(0, head) + gap + text.slice(head - limit);
}
