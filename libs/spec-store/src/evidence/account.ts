import { sections } from '@citadel/plain-text';
import type { Evidence } from './evidence';

/** The developer's account of a whole job: a paragraph for each round that changed the work. */
export function accountOf({
  rounds = [],
  summary,
  commit,
}: Pick<Evidence, 'rounds' | 'summary' | 'commit'>): string {
  const isCovered = commit !== undefined && rounds.at(-1)?.commit === commit;
  const all = [...rounds.map((round) => round.summary), isCovered ? '' : (summary ?? '')];
  // A developer may repeat what it said before, and add to it.
  return sections(...all.filter((text, at) => !all.slice(at + 1).some((it) => it.includes(text))));
}
