import type { JobOrder } from '@citadel/job';
import { visible } from '@citadel/plain-text';
import type { CheckPlan } from '@citadel/spec-store';
import { code, join, lines, rich, type Rich } from '../text/rich';
import { specTitle } from './spec-card';

export type Start = 'clean' | 'without-edits' | 'again';

/** The merge of a spec that a job's `after` names. */
export interface EarlierMerge {
  specId: string;
  branch: string;
  commit: string;
}

/** What a job starts from. Commands that the owner never wrote down are named before they run. */
export function startText(
  { spec, base, note }: JobOrder,
  plan: CheckPlan,
  start: Start,
  lacking: EarlierMerge[],
): Rich {
  // A worker wrote the note, and it reaches the job, so the owner sees all of it.
  const noted = note && `Note from the conversation: ${visible(note)}`;
  if (start === 'again') return lines(`▶️ Going on with: ${specTitle(spec)}`, noted);
  return lines(
    rich`▶️ Started${base && rich` from ${code(base.branch)}`}: ${specTitle(spec)}`,
    noted,
    start === 'without-edits' && 'Your uncommitted edits are left out.',
    ...lacking.map(
      ({ specId, branch }) =>
        rich`⚠️ It comes after ${code(specId)}, whose commit is on ${code(branch)} and not on this branch.`,
    ),
    ...(['setup', 'checks'] as const)
      .filter((kind) => plan.inferred[kind] && plan[kind].length > 0)
      .map((kind) => rich`Inferred ${kind}: ${join(plan[kind].map(code), ', ')}`),
  );
}
