import { foundationOf, standingOf, withAllBeneath, type SpecFacts } from '@citadel/spec-store';
import { whyNoKeptWork, type NoKeptWork } from './kept-work';

export interface MergeWish {
  /** The commit on the card. A typed command has none. */
  seen?: string;
  anyway?: boolean;
  /** Whether a file, named from the project's folder, is one that Citadel never merges. */
  isOffLimits: (path: string) => boolean;
}

export type MergeDecision =
  /** `not-passed` takes `anyway`. */
  | { outcome: 'merge' | 'not-passed'; commit: string }
  | NoKeptWork
  | { outcome: 'evidence-lost' | 'off-limits'; branch: string }
  | { outcome: 'no-change' | 'revised' | 'withdrawn' }
  | { outcome: 'base-undone'; ids: string[] }
  | { outcome: 'base-changed' };

export function decideMerge(facts: SpecFacts, wish: MergeWish): MergeDecision {
  const noWork = whyNoKeptWork(facts, wish.seen);
  if (noWork) return noWork;
  const { job, evidence } = facts;
  const branch = job?.work?.branch;
  if (branch && !evidence) return { outcome: 'evidence-lost', branch };
  if (!branch || !evidence?.commit) return { outcome: 'no-change' };

  const { outdatedWork } = standingOf(facts);
  if (outdatedWork) return { outcome: outdatedWork };
  const foundation = foundationOf(facts);
  if (foundation.state === 'held') return { outcome: 'base-undone', ids: foundation.by };
  if (foundation.state === 'pending' || !foundation.isCurrent) return { outcome: 'base-changed' };
  if (evidence.changes?.files.some(({ path }) => wish.isOffLimits(path))) {
    return { outcome: 'off-limits', branch };
  }
  const mayMerge = evidence.outcome === 'passed' || wish.anyway;
  return { outcome: mayMerge ? 'merge' : 'not-passed', commit: evidence.commit };
}

/** Which of several results land, lowest first, and why each of the others does not. */
export interface MergeChoice {
  merge: { specId: string; commit: string }[];
  leftOut: { facts: SpecFacts; why: MergeDecision | { outcome: 'not-ready' } | StandsOn }[];
}

interface StandsOn {
  outcome: 'stands-on';
  ids: string[];
}

/**
 * Sorts results for one merge. `seen` has the commit that the owner was shown of each, by spec id.
 * With no card, only what is ready lands.
 */
export function chooseForMerge(
  wanted: readonly SpecFacts[],
  { seen, isOffLimits }: { seen?: Map<string, string> } & Pick<MergeWish, 'isOffLimits'>,
): MergeChoice {
  const choice: MergeChoice = { merge: [], leftOut: [] };
  const ids = new Set(wanted.map(({ spec }) => spec.id));
  const taken = new Set<string>();
  for (const facts of withAllBeneath(wanted).filter(({ spec }) => ids.has(spec.id))) {
    const specId = facts.spec.id;
    const decision = decideMerge(facts, { seen: seen?.get(specId), isOffLimits });
    const beneath = withAllBeneath([facts]).slice(0, -1);
    const lacking = beneath.map(({ spec }) => spec.id).filter((id) => !taken.has(id));
    if (decision.outcome !== 'merge') choice.leftOut.push({ facts, why: decision });
    else if (!seen && standingOf(facts).stage !== 'ready') {
      choice.leftOut.push({ facts, why: { outcome: 'not-ready' } });
    } else if (lacking.length > 0) {
      choice.leftOut.push({ facts, why: { outcome: 'stands-on', ids: lacking } });
    } else {
      taken.add(specId);
      choice.merge.push({ specId, commit: decision.commit });
    }
  }
  return choice;
}
