import type { Clash, JobOrder } from '@citadel/job';
import { some, visible } from '@citadel/plain-text';
import type { Base, CheckPlan } from '@citadel/spec-store';
import { code, join, lines, rich, type Rich } from '../text/rich';
import { fileNames } from './file-names';
import { specTitle } from './spec-card';

export type Start = 'clean' | 'without-edits' | 'again' | 'moved';

/** The merge of a spec that a job's `after` names. */
export interface EarlierMerge {
  specId: string;
  branch: string;
  commit: string;
  /** Whether that happened on a remote. */
  isUpstream: boolean;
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
  const where = base && rich`${code(baseName(base))}${base.stack && ` with ${specsBeneath(base)}`}`;
  if (start === 'moved') return lines(rich`🔁 Moving onto ${where}: ${specTitle(spec)}`, noted);
  return lines(
    rich`▶️ Started${where && rich` from ${where}`}: ${specTitle(spec)}`,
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

export const baseName = ({ branch, remote }: Base): string =>
  visible(remote ? `${remote}/${branch}` : branch);

/** The specs whose unmerged results a base holds, the nearest first. */
export const specsBeneath = ({ stack }: Base): string =>
  some(stack?.results.map(({ specId }) => specId).reverse() ?? [], 3);

/** Why the job of the spec `waiting` does not start yet. */
export function clashText(waiting: string, branch: string, clash: Clash): Rich {
  const other = code(some(clash.with, 5) || branch);
  return rich`🔀 ${code(waiting)} needs ${code(clash.specId)}, which conflicts with ${other} in ${fileNames(clash.files)}. That is being resolved first.`;
}
