import { type Evidence, isReadyToMerge } from '@citadel/spec-store';
import { treeOf } from '../git/repository';
import type { LastResult } from '../record/progress';
import type { JobSoFar, StoredJob, Update } from '../record/stored-job';
import { requestIn } from './beginning';
import type { Conclusion } from './conclusion';
import { commitsOf, currentWork } from './result';
import type { Workplace } from './workplace';

const DECIDED: readonly string[] = ['passed', 'no-changes', 'blocked', 'checks-failed'];

/** Whether an attempt that ends so has left the developer nothing to go on with. */
export const isDecided = (outcome: Evidence['outcome']): boolean => DECIDED.includes(outcome);

/** The job as it stands, to go back to if the owner's next message leads to no change. */
function lastResultOf(
  record: StoredJob,
  { outcome, reason }: Conclusion,
  isShown: boolean,
): LastResult {
  const { phase, request, sentBackFor } = record.progress;
  const evidence = { ...record.redactedEvidence, outcome, reason };
  return { phase, request, sentBackFor, evidence, isShown };
}

/** The result that an attempt begins with, if all that is new may be a question about it. */
export function lastResultAtStart(record: StoredJob, hasMessages: boolean): LastResult | undefined {
  const { order, progress, evidence } = record;
  const { outcome, reason } = evidence;
  if (order.catchUp || evidence.revision !== order.spec.revision) return undefined;
  // Messages that wait for unfinished work were written to a running job, which is to go on.
  if (!order.followUp && !(hasMessages && isDecided(outcome))) return undefined;
  const comesAgain = order.followUp && requestIn(order) === progress.request && !isDecided(outcome);
  // The attempt that was cut short has replaced the card.
  if (comesAgain) return progress.lastResult && { ...progress.lastResult, isShown: false };
  if (outcome === 'running') return undefined;
  const conclusion = { outcome: outcome === 'interrupted' ? 'stopped' : outcome, reason } as const;
  return lastResultOf(record, conclusion, Boolean(order.followUp));
}

/** Opens a job that has come to `conclusion` to the developer again, for the owner's messages. */
export function reopening(record: StoredJob, conclusion: Conclusion, isShown: boolean): Update {
  const lastResult = isDecided(conclusion.outcome)
    ? lastResultOf(record, conclusion, isShown)
    : undefined;
  return { progress: { phase: 'prepared', lastResult }, evidence: { setback: undefined } };
}

/** The job's last result, unless its work or its base has moved on since. */
export function standingResult({ progress, evidence }: JobSoFar): LastResult | undefined {
  const last = progress.lastResult;
  const isSame =
    last?.evidence.commit === evidence.commit &&
    last?.evidence.base?.commit === progress.base?.commit;
  // A work copy that is half made anew does not hold the result.
  const hasItsCopy = progress.phase !== 'new' || last?.phase === 'new';
  return isSame && hasItsCopy ? last : undefined;
}

/** Tells a round that has only answered the owner from one that has worked. */
export class Unchanged {
  private constructor(
    private readonly state: JobSoFar,
    private readonly workplace: Workplace,
    private readonly last: LastResult,
    private readonly tree: string | undefined,
  ) {}

  /** Before the developer runs. There is none if the job has no last result to go back to. */
  static async watch(record: StoredJob, workplace: Workplace): Promise<Unchanged | undefined> {
    const { repository } = workplace;
    const last = standingResult(record);
    record.note({ progress: { lastResult: last } });
    if (!last) return undefined;
    if (!repository) return new Unchanged(record, workplace, last, undefined);
    // After a setback, the work copy is ahead of the result on purpose.
    const tree = last.evidence.setback
      ? (await currentWork(record, repository)).tree
      : await treeOf(repository, commitsOf(record).result);
    return new Unchanged(record, workplace, last, tree);
  }

  /** Checking such a result again could only take its Merge away. */
  get wasReady(): boolean {
    return isReadyToMerge(this.last.evidence);
  }

  /** Outside git there is no tree to compare, so any call that `mayHaveWritten` counts. */
  async holds(mayHaveWritten: boolean): Promise<boolean> {
    const { repository } = this.workplace;
    if (!repository) return !mayHaveWritten;
    return (await currentWork(this.state, repository)).tree === this.tree;
  }
}

/** Makes the last result the job's result again. Only the time and the cost have moved on. */
export async function goBackTo(last: LastResult, record: StoredJob): Promise<Conclusion> {
  const { phase, request, sentBackFor, evidence } = last;
  const { costUsd, shares, durationMs, updatedAt } = record.evidence;
  const cleared = Object.fromEntries(Object.keys(record.evidence).map((key) => [key, undefined]));
  await record.save({
    progress: { phase, request, sentBackFor, lastResult: undefined },
    evidence: {
      ...cleared,
      ...evidence,
      outcome: 'running',
      costUsd,
      shares,
      durationMs,
      updatedAt,
    },
  });
  return { outcome: evidence.outcome, reason: evidence.reason };
}
