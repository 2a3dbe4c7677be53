import { standingOf, type SpecFacts } from '@citadel/spec-store';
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
  | { outcome: 'base-undone'; ids: string[] };

export function decideMerge(facts: SpecFacts, wish: MergeWish): MergeDecision {
  const noWork = whyNoKeptWork(facts, wish.seen);
  if (noWork) return noWork;
  const { job, evidence } = facts;
  const branch = job?.work?.branch;
  if (branch && !evidence) return { outcome: 'evidence-lost', branch };
  if (!branch || !evidence?.commit) return { outcome: 'no-change' };

  const { outdatedWork, waitsFor } = standingOf(facts);
  if (outdatedWork) return { outcome: outdatedWork };
  if (waitsFor.length > 0) return { outcome: 'base-undone', ids: waitsFor };
  if (evidence.changes?.files.some(({ path }) => wish.isOffLimits(path))) {
    return { outcome: 'off-limits', branch };
  }
  const mayMerge = evidence.outcome === 'passed' || wish.anyway;
  return { outcome: mayMerge ? 'merge' : 'not-passed', commit: evidence.commit };
}
