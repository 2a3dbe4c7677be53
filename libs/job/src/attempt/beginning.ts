import { createHash } from 'node:crypto';
import { amendmentFrom, withAmendment } from '../record/amend';
import type { JobSoFar, Update } from '../record/stored-job';
import { withRound } from './second-round';

const CUT_OFF = ['running', 'interrupted', 'stopped'];

/** Tells one message of the owner's from the next. */
export const requestIn = ({ followUp }: JobSoFar['order']): string | undefined =>
  followUp && createHash('sha256').update(followUp).digest('hex');

/** What of the earlier attempts still holds for this one. */
export function beginning({ order, progress, evidence }: JobSoFar): Update {
  const isRevised = evidence.revision !== order.spec.revision;
  const request = requestIn(order);
  const hasNews = isRevised || Boolean(request) || Boolean(order.ciFailure) || order.catchUp;
  const resumes =
    CUT_OFF.includes(evidence.outcome) && !isRevised && (!request || request === progress.request);
  const lacksOnlyReview =
    evidence.outcome === 'passed' && evidence.commit && evidence.review?.outcome !== 'reviewed';
  const goesOn = resumes || (lacksOnlyReview && !hasNews);
  // Accepted work needs no more of the developer, unless there is something new to do.
  const reopens = progress.phase === 'accepted' && (!goesOn || order.catchUp);
  const isProofOpen = !goesOn && evidence.proof?.verdict === 'could-not-tell';
  // A developer who was cut off before it could change anything begins again, with the spec.
  const neverBegan =
    progress.phase === 'new' && !evidence.commit && progress.broughtIn.length === 0;
  const briefing = neverBegan ? 'none' : progress.briefing;
  // A revised spec was approved whole, so it replaces what had amended the old text.
  let amendments = isRevised ? undefined : evidence.amendments;
  for (const text of (order.decisions ?? []).map(amendmentFrom))
    if (!amendments?.includes(text)) amendments = withAmendment({ amendments }, text);
  return {
    progress: {
      ...(!goesOn && { request, sentBackFor: [], fallback: undefined, carried: undefined }),
      ...((!resumes || order.catchUp) && { handIn: undefined }),
      ...(isRevised && { objections: [], remarks: [] }),
      phase: reopens ? 'prepared' : progress.phase,
      briefing: isRevised && briefing === 'current' ? 'outdated' : briefing,
    },
    evidence: {
      // The work is kept, but nothing has been measured against the new text.
      ...(isRevised && { changes: undefined, checks: [] }),
      ...((isRevised || isProofOpen) && { proof: undefined }),
      ...(!goesOn && { review: undefined }),
      ...(reopens && { setback: undefined }),
      amendments: order.followUp ? withAmendment({ amendments }, order.followUp) : amendments,
      // Version 0.1.0 kept no rounds.
      ...(evidence.outcome === 'passed' && !evidence.rounds && { rounds: withRound(evidence) }),
      revision: order.spec.revision,
      outcome: 'running',
      reason: undefined,
      landing: undefined,
    },
    // The diff of an earlier job of this spec must go.
    diff: progress.phase === 'new' && !evidence.commit ? '' : undefined,
  };
}
