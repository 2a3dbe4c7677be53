import {
  type CriterionVerdict,
  type Evidence,
  type Finding,
  type Proof,
  proofHolds,
  type Review,
} from '@citadel/spec-store';
import type { StoredJob, JobSoFar, Update } from '../record/stored-job';

/** What the work has to go back for, unless it has since the owner's last request. */
export function mustGoBack({ progress, evidence }: JobSoFar, cause: 'proof' | 'review'): boolean {
  if (progress.sentBackFor?.includes(cause)) return false;
  return cause === 'proof' ? isMendable(evidence.proof) : objectionsIn(evidence.review).length > 0;
}

/** Opens work that passed its checks to the developer again, and remembers it as it is. */
export function sendingBack(record: StoredJob, cause: 'proof' | 'review'): Update {
  const { commit, summary, rounds, changes, plan, checks, proof, review } = record.redactedEvidence;
  return {
    progress: {
      phase: 'prepared',
      sentBackFor: [...(record.progress.sentBackFor ?? []), cause],
      fallback: { commit, summary, rounds, changes, plan, checks, proof, review },
    },
    evidence: { setback: undefined },
  };
}

/** Whether a proof lacks something that the developer could supply. */
export function isMendable(proof: Proof | undefined): proof is Proof {
  return proof !== undefined && !proofHolds(proof) && proof.verdict !== 'could-not-tell';
}

/** The rounds, once the result has passed its checks. One that changed nothing does not count. */
export function withRound({ rounds = [], commit, summary }: Evidence): Evidence['rounds'] {
  const isNew = commit && summary && commit !== rounds.at(-1)?.commit;
  return isNew ? [...rounds, { commit, summary }] : rounds;
}

/** A review's blockers and unmet criteria, each as a sentence for a worker. */
export const objectionsIn = (review: Review | undefined): string[] =>
  sentencesOn(review, 'blocker', ['unmet']);

/** All else that it says, beside what is met. */
export function remarksIn(review: Review | undefined): string[] {
  const summary = review?.outcome === 'reviewed' && review.summary;
  const remarks = sentencesOn(review, 'note', ['unclear', 'withdrawn']);
  return summary ? [...remarks, `In sum: ${summary}`] : remarks;
}

function sentencesOn(
  review: Review | undefined,
  severity: Finding['severity'],
  verdicts: CriterionVerdict['verdict'][],
): string[] {
  if (review?.outcome !== 'reviewed') return [];
  const label = severity === 'blocker' ? 'Blocker' : 'Note';
  const findings = (review.findings ?? [])
    .filter((finding) => finding.severity === severity)
    .map((finding) => `${label}${placeOf(finding)}: ${finding.text}`);
  const criteria = review.verdicts.flatMap((found, at) =>
    verdicts.includes(found.verdict)
      ? `Criterion ${at + 1}, "${found.criterion}", is ${found.verdict}${placeOf(found)}. ${found.note}`.trim()
      : [],
  );
  return [...findings, ...criteria];
}

const placeOf = ({ file, line }: { file?: string; line?: number }) =>
  file ? ` (${line ? `${file}:${line}` : file})` : '';
