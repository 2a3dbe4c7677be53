import { oneLine, visible } from '@citadel/plain-text';
import { standingOf, type SpecFacts } from '@citadel/spec-store';
import { bold, lines, rich, type Part, type Rich } from '../text/rich';
import { specName } from './spec-card';
import { STAGE_ICONS } from './stage-icons';
import { withCode } from './with-code';

/** Where a spec stands and why, in words. Code stands between backticks. */
export function standingText(facts: SpecFacts): string {
  const { title, reason } = standingOf(facts);
  return reason ? `${title}. ${oneLine(visible(reason), 300)}` : title;
}

export const standingRow = (facts: SpecFacts): Rich =>
  rich`${STAGE_ICONS[standingOf(facts).stage]} ${specName(facts.spec)}: ${withCode(standingText(facts))}`;

/** A title with its first rows. Nothing, if there are none. */
export function section(title: string, parts: Part[], most: number): Rich | undefined {
  const items = parts.filter(Boolean);
  const more = items.length - most;
  if (!items.length) return undefined;
  return lines(bold(title), ...items.slice(0, most), more > 0 && `…and ${more} more`);
}
