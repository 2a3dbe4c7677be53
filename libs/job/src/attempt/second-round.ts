import { type Proof, proofHolds, type Review } from '@citadel/spec-store';
import type { StoredJob, JobSoFar, Update } from '../record/stored-job';

/** What the work has to go back for, unless it has since the owner's last request. */
export function mustGoBack({ progress, evidence }: JobSoFar, cause: 'proof' | 'review'): boolean {
  if (progress.sentBackFor?.includes(cause)) return false;
  return cause === 'proof' ? isMendable(evidence.proof) : objectionsIn(evidence.review).length > 0;
}

/** Opens work that passed its checks to the developer again, and remembers it as it is. */
export function sendingBack(record: StoredJob, cause: 'proof' | 'review'): Update {
  const { commit, summary, changes, plan, checks, proof, review } = record.redactedEvidence;
  return {
    progress: {
      phase: 'prepared',
      sentBackFor: [...(record.progress.sentBackFor ?? []), cause],
      fallback: { commit, summary, changes, plan, checks, proof, review },
    },
    evidence: { setback: undefined },
  };
}

/** Whether a proof lacks something that the developer could supply. */
export function isMendable(proof: Proof | undefined): proof is Proof {
  return proof !== undefined && !proofHolds(proof) && proof.verdict !== 'could-not-tell';
}

/** A review's blockers and unmet criteria, each as a sentence for a worker. */
export function objectionsIn(review: Review | undefined): string[] {
  if (review?.outcome !== 'reviewed') return [];
  const blockers = (review.findings ?? [])
    .filter(({ severity }) => severity === 'blocker')
    .map((finding) => `Blocker${placeOf(finding)}: ${finding.text}`);
  const unmet = review.verdicts.flatMap((found, at) =>
    found.verdict === 'unmet'
      ? `Criterion ${at + 1}, "${found.criterion}", is unmet${placeOf(found)}. ${found.note}`.trim()
      : [],
  );
  return [...blockers, ...unmet];
}

const placeOf = ({ file, line }: { file?: string; line?: number }) =>
  file ? ` (${line ? `${file}:${line}` : file})` : '';
