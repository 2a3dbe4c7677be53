import type { SpecFacts } from '@citadel/spec-store';
import { whyBusy, type Busy } from './kept-work';

export type UndoDecision =
  | { outcome: 'undo' | 'not-done' | 'not-merged' | 'merged-again' }
  /** It was merged on that remote, and so a pull request takes it back. */
  | { outcome: 'revert'; remote: string }
  | Busy;

/** `seen` is the merge's commit on the card. A typed command has none. */
export function decideUndo({ spec, job, evidence }: SpecFacts, seen?: string): UndoDecision {
  const { ending } = evidence ?? {};
  if (spec.status !== 'done') return { outcome: 'not-done' };
  if (ending?.how !== 'merged' && ending?.how !== 'merged-anyway') return { outcome: 'not-merged' };
  if (seen !== undefined && seen !== ending.commit) return { outcome: 'merged-again' };
  const remote = ending.upstream?.remote;
  return whyBusy(job) ?? (remote ? { outcome: 'revert', remote } : { outcome: 'undo' });
}
