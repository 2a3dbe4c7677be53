import {
  isReadyToMerge,
  standingOf,
  withAllBeneath,
  type PullRecord,
  type SpecFacts,
} from '@citadel/spec-store';
import type { PullWish } from '../job-queue/pull';
import { decideMerge, type MergeDecision } from './merge';

const openPullOf = ({ job }: SpecFacts): PullRecord | undefined =>
  job?.pull?.state === 'open' ? job.pull : undefined;

/** Whether a spec's work reaches its branch only by way of a remote. */
export const goesUpstream = (facts: SpecFacts): boolean =>
  facts.job !== undefined &&
  ((facts.job.pull?.state ?? 'closed') !== 'closed' || facts.evidence?.base?.remote !== undefined);

/** Whether its open pull request has its result. */
export function isPushed(facts: SpecFacts): boolean {
  const pull = openPullOf(facts);
  return !!pull && (facts.job?.state === 'reverting' || pull.result === facts.evidence?.commit);
}

/** What could be merged on the owner's insistence can be pushed, as a draft. `merge` means yes. */
export const decidePush = (facts: SpecFacts, seen?: string): MergeDecision =>
  decideMerge(facts, { seen, anyway: true, isOffLimits: () => false });

/**
 * Which of several results are pushed, lowest first. `seen` has the commit that the owner was shown
 * of each, by spec id. With no card, only what is ready goes.
 */
export function chooseForPush(wanted: readonly SpecFacts[], seen?: Map<string, string>) {
  const choice = { push: [] as { specId: string; wish: PullWish }[], leftOut: [] as SpecFacts[] };
  const ids = new Set(wanted.map(({ spec }) => spec.id));
  const isThere = (facts: SpecFacts) =>
    isPushed(facts) || choice.push.some(({ specId }) => specId === facts.spec.id);
  for (const facts of withAllBeneath(wanted)) {
    const { spec, evidence } = facts;
    if (!ids.has(spec.id) || isPushed(facts)) continue;
    const decision = decidePush(facts, seen?.get(spec.id));
    const isReady =
      evidence && isReadyToMerge(evidence) && standingOf(facts).stage !== 'pull-closed';
    const isBorne = withAllBeneath([facts]).slice(0, -1).every(isThere);
    if (decision.outcome === 'merge' && (seen ?? isReady) && isBorne) {
      choice.push.push({ specId: spec.id, wish: { does: 'push', commit: decision.commit } });
    } else choice.leftOut.push(facts);
  }
  return choice;
}

export type ForgeMerge =
  | { outcome: 'merge'; wish: PullWish }
  | { outcome: 'not-pushed' | 'no-forge' | 'changed' | 'not-now' };

/** `seen` is the result on the card, and `head` the pull request's commit. A typed command has neither. */
export function decideForgeMerge(
  facts: SpecFacts,
  { seen, head, anyway }: { seen?: string; head?: string; anyway?: boolean } = {},
): ForgeMerge {
  const pull = openPullOf(facts);
  if (!pull || !isPushed(facts)) return { outcome: 'not-pushed' };
  if (pull.number === undefined) return { outcome: 'no-forge' };
  if ((seen ?? pull.result) !== pull.result || (head ?? pull.head) !== pull.head) {
    return { outcome: 'changed' };
  }
  const { stage, next } = standingOf(facts);
  const isAllowed = next.includes('merge') || (anyway && head && next.includes('merge-anyway'));
  if (!isAllowed && stage !== 'reverting') return { outcome: 'not-now' };
  const rounds = facts.evidence?.rounds?.length ?? 0;
  return {
    outcome: 'merge',
    wish: { does: 'merge', head: pull.head, rounds, hasCi: pull.ci !== 'none', anyway },
  };
}
