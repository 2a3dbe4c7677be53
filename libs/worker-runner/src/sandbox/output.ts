/** Collects text without growing: it keeps the start and the end, and says how much is missing. */
export function boundedOutput(limit = 64_000) {
  const half = limit / 2;
  let head = '';
  let tail = '';
  let length = 0;
  return {
    add: (text: string): void => {
      const room = half - head.length;
      length += text.length;
      head += text.slice(0, room);
      tail = (tail + text.slice(room)).slice(-half);
    },
    text: (): string =>
      length > limit ? `${head}\n[${length - limit} characters left out]\n${tail}` : head + tail,
  };
}
