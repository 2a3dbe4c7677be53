import type { Check, Comment } from '@citadel/forge';
import type { OthersCommit } from '@citadel/job';
import { some } from '@citadel/plain-text';
import { hasResult, isReadyToMerge, standingOf, type SpecFacts } from '@citadel/spec-store';
import { standsOnMerged, type Following, type Pull, type PullWish } from '../job-queue/pull';
import { LIMITS } from '../limits';
import { resultsBeneath } from './description';

/** Comments beyond these wait for the next look. */
const COMMENTS_AT_ONCE = 20;

/** What a forge, or git, says of a pull request now. */
export type Sighting =
  | { state: 'closed' }
  /** With no `commit`, it went into the pull request beneath it. */
  | { state: 'merged'; head: string; commit?: string }
  | OpenSighting;

export interface OpenSighting extends Pick<Pull, 'head' | 'draft' | 'ci' | 'searched'> {
  state: 'open';
  /** Whether the forge has yet to notice the last push. */
  lags: boolean;
  /** Each with whether it also fails on the base. */
  failed: (Check & { failsOnBase: boolean })[];
  /** Other people's. */
  comments: Comment[];
  /** Set if others have pushed what the result lacks. */
  others?: OthersCommit[];
  conflicts: string[];
}

/** Something that the owner has yet to hear of. */
export type News =
  | { kind: 'comments'; comments: Comment[] }
  | { kind: 'others'; commits: OthersCommit[] }
  | { kind: 'conflict'; files: string[] }
  | { kind: 'ci-passed' };

const isAtRest = ({ job }: SpecFacts) => hasResult(job) || job?.state === 'reverting';

/** A pull request as it now stands, and what is new about it. While its job works, only comments are. */
export function takeIn(
  before: Pull,
  seen: OpenSighting,
  facts: SpecFacts,
): { pull: Pull; news: News[] } {
  const fresh = seen.comments
    .filter(({ id }) => !before.shown.includes(id))
    .slice(0, COMMENTS_AT_ONCE);
  const news: News[] = [...new Set(fresh.map(({ author }) => author))].map((author) => ({
    kind: 'comments',
    comments: fresh.filter((one) => one.author === author),
  }));
  const shown = [...before.shown, ...fresh.map(({ id }) => id)];
  const always = {
    ...before,
    shown,
    draft: seen.draft,
    searched: seen.searched,
  };
  if (!isAtRest(facts)) return { pull: always, news };

  const { head, ci, others, conflicts } = seen;
  const hasMoved = head !== before.head;
  // A branch that is about to get new work, or to be moved, may well lose its conflict with that.
  const isFinal = before.result === facts.evidence?.commit && !standsOnMerged(facts);
  const hasConflict = conflicts.length > 0 && isFinal;
  if (others && (hasMoved || !before.hasOthersCommits))
    news.push({ kind: 'others', commits: others });
  if (hasConflict && !before.hasConflict) news.push({ kind: 'conflict', files: conflicts });
  if (ci === 'passed' && (hasMoved || before.ci !== 'passed')) news.push({ kind: 'ci-passed' });
  return { pull: { ...always, head, ci, hasConflict, hasOthersCommits: !!others }, news };
}

/** What Citadel does next about a job's pull request. */
export type Next =
  | { does: 'nothing' | 'stop-job' | 'arrive' | 'release' | 'move' | 'revert' | 'merge' }
  | { does: 'push'; commit: string; unattended: boolean }
  | { does: 'refuse'; why: string }
  | { does: 'mend'; checks: Check[] }
  | { does: 'report-ci'; checks: Check[]; why: 'fails-on-base' | 'mends-used' | 'not-mendable' };

export interface Situation extends Following {
  facts: SpecFacts;
  /** Absent if it has no open pull request. */
  seen?: Sighting;
  /** The specs whose pull requests the owner has asked to merge. */
  merging: string[];
}

const NOTHING: Next = { does: 'nothing' };
const refuse = (why: string): Next => ({ does: 'refuse', why });

export function nextFor(situation: Situation): Next {
  const { facts, pull, wish, seen } = situation;
  const { job } = facts;
  const isOver = seen !== undefined && seen.state !== 'open';
  if (!isAtRest(facts)) {
    return isOver && (job?.state === 'queued' || job?.state === 'running')
      ? { does: 'stop-job' }
      : NOTHING;
  }
  if (seen?.state === 'closed') return { does: 'release' };
  if (seen?.state === 'merged') return { does: 'arrive' };
  const { stage, title, waitsFor, outdatedWork } = standingOf(facts);
  if (pull?.state === 'merged') {
    return (pull.mergeCommit ?? waitsFor.length === 0) ? { does: 'arrive' } : NOTHING;
  }
  if (wish?.does === 'revert') return { does: 'revert' };
  if (outdatedWork) return wish ? refuse('Its spec has changed since the job ran.') : NOTHING;
  if (stage === 'base-undone') return wish ? refuse(`${title}.`) : NOTHING;
  if (stage === 'base-changed') return NOTHING;

  const isLive = wish !== undefined || pull?.state === 'open';
  const mayMove = job?.state === 'passed' && job.move !== 'stopped';
  if (isLive && mayMove && standsOnMerged(facts)) return { does: 'move' };
  return (
    pushFor(situation) ?? (wish?.does === 'merge' ? mergeFor(situation, wish) : forCi(situation))
  );
}

/** The first push takes the owner's word. After that, what is ready follows by itself. */
function pushFor({ facts, pull, wish }: Situation): Next | undefined {
  const { evidence, job } = facts;
  if (job?.state === 'reverting') return undefined;
  const commit = evidence?.commit;
  const lacking = resultsBeneath(facts).filter(({ isPushed }) => !isPushed);
  if (wish?.does === 'push') {
    if (!commit || (wish.commit ?? commit) !== commit) return refuse('The work has changed since.');
    if (lacking.length === 0) return { does: 'push', commit, unattended: false };
    return refuse(
      `It stands on ${some(
        lacking.map(({ specId }) => specId),
        5,
      )}, which must be pushed first.`,
    );
  }
  if (pull?.state !== 'open' || !commit || commit === pull.result) return undefined;
  const mayFollow = isReadyToMerge(evidence) && pull.held !== commit && !pull.hasOthersCommits;
  if (!mayFollow) return undefined;
  return lacking.length === 0 ? { does: 'push', commit, unattended: true } : NOTHING;
}

function mergeFor(
  { facts, pull, seen, merging }: Situation,
  wish: PullWish & { does: 'merge' },
): Next {
  const { evidence, job } = facts;
  if (pull?.state !== 'open') return refuse('Its pull request is not open.');
  if (seen?.state === 'open' && seen.lags) return NOTHING;
  if (job?.state === 'reverting') {
    return pull.head === wish.head ? { does: 'merge' } : refuse('Somebody else has pushed to it.');
  }
  const beneath = resultsBeneath(facts).map(({ specId }) => specId);
  if (beneath.length > 0) {
    if (beneath.every((id) => merging.includes(id))) return NOTHING;
    return refuse(`It stands on ${some(beneath, 5)}, which must be merged first.`);
  }
  if (pull.result !== evidence?.commit) return refuse('It has work that is not pushed.');
  if (pull.head === wish.head) {
    return pull.ci === 'failed' && !wish.anyway ? refuse('CI has failed.') : { does: 'merge' };
  }
  if (pull.hasOthersCommits) return refuse('Somebody else has pushed to it.');
  if ((evidence.rounds?.length ?? 0) !== wish.rounds) return refuse('The work has changed since.');
  if (pull.ci === 'failed') return refuse('CI fails now that it has been moved onto its base.');
  return pull.ci === 'pending' || (pull.ci === 'none' && wish.hasCi) ? NOTHING : { does: 'merge' };
}

function forCi({ facts: { evidence, job }, pull, seen }: Situation): Next {
  if (!pull || seen?.state !== 'open' || seen.failed.length === 0) return NOTHING;
  if (pull.judged === seen.head || pull.head !== seen.head) return NOTHING;
  const checks = seen.failed.filter(({ failsOnBase }) => !failsOnBase);
  if (checks.length === 0) return { does: 'report-ci', checks: seen.failed, why: 'fails-on-base' };
  if (job?.state !== 'passed' || evidence?.commit !== pull.result) {
    return { does: 'report-ci', checks, why: 'not-mendable' };
  }
  if (pull.mends >= LIMITS.ciMends) return { does: 'report-ci', checks, why: 'mends-used' };
  return { does: 'mend', checks };
}
