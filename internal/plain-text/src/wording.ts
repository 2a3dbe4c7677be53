import { graphemeCut } from './graphemes';

/** Folds whitespace, and cuts with … so that at most `max` UTF-16 units remain. */
export function oneLine(text: string, max: number): string {
  const line = text.replace(/[\s\u0085]+/g, ' ').trim();
  if (line.length <= max) return line;
  return max < 1 ? '' : `${line.slice(0, graphemeCut(line, 0, max - 1)).trimEnd()}…`;
}

/** The first few, and how many more there are. */
export function some(items: readonly string[], most: number): string {
  const more = items.length - most;
  return items.slice(0, most).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** The parts that are not empty, as paragraphs. */
export const sections = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n');

/** What went wrong, whatever was thrown. */
export function messageOf(error: unknown): string {
  return (error as Partial<Error> | undefined)?.message ?? String(error);
}

/** An amount below a cent keeps its digits. */
export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

/** Such as "12.3K tokens". */
const tokensText = (tokens: number): string =>
  `${tokens.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 })} tokens`;

/** Dollars, tokens for which no dollars are known, or both. */
export function spent(usd: number, tokens: number): string {
  if (tokens === 0) return dollars(usd);
  return usd > 0 ? `${dollars(usd)} + ${tokensText(tokens)}` : tokensText(tokens);
}
