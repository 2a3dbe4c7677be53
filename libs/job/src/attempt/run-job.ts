import type { Evidence } from '@citadel/spec-store';
import type { Prompt } from '@citadel/worker-runner';
import { JobChecks } from '../checks/job-checks';
import { failureOf, stopOrFailure } from '../error';
import { openRepository } from '../git/repository';
import { inTurn } from '../in-turn';
import { type Host, type JobHost, type WithDefaults, withDefaults } from '../order/host';
import type { JobOrder } from '../order/order';
import { takePreview } from '../preview/take-preview';
import { spendingWith, type RunSpending } from '../record/spending';
import { StoredJob } from '../record/stored-job';
import { beginning } from './beginning';
import { type Conclusion, conclusionFrom } from './conclusion';
import { develop } from './develop';
import { InWorkCopy } from './in-work-copy';
import { goBackTo, isDecided, lastResultAtStart, reopening, standingResult } from './last-result';
import { beginningOfMove, checkMoved } from './move-over';
import { OwnerMessages } from './owner-messages';
import { Preparation } from './preparation';
import { captureResult, restoreResult } from './result';
import { review } from './review';
import { mustGoBack, objectionsIn, remarksIn, sendingBack } from './second-round';
import { inProjectFolder, type Workplace } from './workplace';

/** How an attempt ended, and all that is known of the job. Its text is redacted. */
export interface JobResult extends Conclusion {
  evidence: Evidence;
}

const STOPPED: Conclusion = { outcome: 'stopped', reason: 'The job was stopped.' };

/**
 * Starts or continues a job: the developer works, the checks and the proof run, and the reviewer
 * judges. Nothing lands. It never throws, and whatever the outcome, the work so far is kept.
 */
export function runJob(order: JobOrder, givenHost: JobHost): Promise<JobResult> {
  return inTurn(order.dir, async () => {
    const began = Date.now();
    const host = withDefaults(givenHost, order);
    let record = new StoredJob(order, host.redact);
    let conclusion: Conclusion;
    try {
      record = await StoredJob.open(order, host.redact);
      conclusion = await attempt(record, host).catch((error: unknown) => {
        const ending = stopOrFailure(error, host);
        return ending.outcome === 'stopped' ? STOPPED : ending;
      });
      const { outcome, reason } = conclusion;
      const durationMs = record.evidence.durationMs + Date.now() - began;
      await record.save({ evidence: { outcome, reason, durationMs } });
    } catch (error) {
      conclusion = failureOf(error, host);
      record.note({ evidence: { outcome: 'failed', reason: conclusion.reason } });
    }
    const evidence = record.redactedEvidence;
    const answer = conclusion.answer && host.redact(conclusion.answer);
    return { ...conclusion, reason: evidence.reason, answer, evidence };
  });
}

async function attempt(record: StoredJob, host: WithDefaults<JobHost>): Promise<Conclusion> {
  const { order } = record;
  const messages = new OwnerMessages(record, host);
  const lastResult = lastResultAtStart(record, await messages.anyWaiting());
  record.note({ progress: { lastResult } });
  await record.save(beginningOfMove(record) ?? beginning(record));
  const repository = order.base && (await openRepository(order.projectDir));
  const checks = new JobChecks(order, host, repository);
  const workplace = repository
    ? new InWorkCopy(record, checks, host, repository)
    : inProjectFolder(record, checks, host);

  let preparation: Preparation | undefined;
  const prepare = () => (preparation ??= new Preparation(record, workplace));

  async function judge(): Promise<void> {
    record.note({ evidence: { preview: await takePreview(record, { host, checks, repository }) } });
    const { commit } = record.evidence;
    if (!repository || !commit) return;
    // A verdict holds for its tree. Asking again could only lose a blocker by chance.
    if (record.evidence.review?.outcome !== 'reviewed') {
      record.note({ evidence: { review: undefined } });
      record.note({
        evidence: { review: await review(record, host, checks, { repository, commit }) },
      });
    }
    const latest = record.redactedEvidence.review;
    if (latest?.outcome === 'reviewed')
      record.note({ progress: { objections: objectionsIn(latest), remarks: remarksIn(latest) } });
  }

  let followUp = order.followUp
    ? { text: order.followUp, images: order.followUpImages }
    : undefined;
  let cardStands = lastResult?.isShown === true;
  for (; ; followUp = undefined) {
    const round = await work(record, workplace, host, { prepare, messages, followUp });
    const { answer, ...conclusion } = round;
    cardStands &&= answer !== undefined;
    if (cardStands && !(await messages.anyWaiting())) return round;
    if (answer) host.emit?.({ type: 'answer', text: answer });

    const passed = conclusion.outcome === 'passed';
    if (passed && !(await messages.anyWaiting())) await judge();
    if (canGoOn(conclusion) && (await messages.anyWaiting())) {
      await record.save(reopening(record, conclusion, cardStands));
      host.emit?.({ type: 'step', text: 'Taking your message to the developer' });
    } else if (passed && mustGoBack(record, 'review')) {
      await record.save(sendingBack(record, 'review'));
      host.emit?.({ type: 'step', text: 'Sending the review back to the developer' });
    } else return conclusion;
  }
}

/** Whether the developer could take another message. After an error, that would only repeat it. */
function canGoOn({ outcome, failure, code }: Conclusion): boolean {
  return isDecided(outcome) || (['failed', 'max-turns'].includes(outcome) && !failure && !code);
}

interface Round {
  prepare: () => Preparation;
  messages: OwnerMessages;
  followUp?: Prompt;
}

/** One round of the developer. Unless it is stopped, it cannot cost a result that had passed. */
async function work(
  record: StoredJob,
  workplace: Workplace,
  host: WithDefaults<JobHost>,
  { prepare, messages, followUp }: Round,
): Promise<Conclusion> {
  const isAccepted = () => record.progress.phase === 'accepted';
  if (isAccepted()) {
    // After a setback, the work copy is ahead of the result on purpose.
    if (!record.evidence.setback) record.note((await workplace.settle(true)) ?? {});
    return conclusionFrom(record);
  }
  async function round() {
    const preparation = prepare();
    await (record.progress.carried ? preparation.done : preparation.readable);
    const moved = await checkMoved(record, workplace, host.signal);
    if (moved) return moved;
    // What turns out broken meanwhile ends the developer's run at once.
    const signal = AbortSignal.any([host.signal, preparation.failure]);
    let conclusion: Conclusion | undefined;
    try {
      const round = { preparation, messages, followUp };
      conclusion = await develop(record, workplace, { ...host, signal }, round);
      await preparation.done;
      return conclusion;
    } finally {
      // The base tells the developer's files from those that the checks leave.
      await preparation.ended;
      const couldWrite = record.progress.phase === 'prepared';
      const isUnchanged = conclusion?.answer !== undefined || standingResult(record);
      if (couldWrite && !isUnchanged) await record.save(await workplace.capture());
    }
  }
  const conclusion = await round().catch((error: unknown) => {
    if (host.signal.aborted) throw error;
    return failureOf(error, host);
  });

  const { fallback } = record.progress;
  const { repository } = workplace;
  record.note({ progress: { fallback: undefined } });
  if (conclusion.outcome === 'passed' || !fallback || !repository) return conclusion;
  const { evidence, diff } = await restoreResult(record, repository, host.redact, fallback);
  await record.save({
    progress: { phase: 'accepted' },
    evidence: { ...evidence, setback: conclusion.reason },
    diff,
  });
  return conclusionFrom(record);
}

/**
 * After a `followUp` whose attempt was stopped or failed: gives the follow-up up, and makes the result
 * from before it the job's again. Resolves to `undefined` if anything has changed since.
 */
export function withdrawFollowUp(
  order: JobOrder,
  host: Pick<Host, 'redact'> = {},
): Promise<Evidence | undefined> {
  return inTurn(order.dir, async () => {
    const record = await StoredJob.open(order, withDefaults(host, order).redact);
    const last = standingResult(record);
    if (!last?.isShown) return undefined;
    const { outcome, reason } = await goBackTo(last, record);
    await record.save({ evidence: { outcome, reason } });
    return record.redactedEvidence;
  });
}

/** What the host knows of an attempt that never ended, and its evidence thus does not hold. */
export interface CutShort {
  /** When the attempt began, in milliseconds since 1970. */
  startedAt: number;
  /** The last `onCost` of the run that was under way, and its time. */
  reading?: RunSpending & { at: number };
}

/** After a crash: keeps the work so far as the job's result, and runs nothing. */
export function captureJob(
  order: JobOrder,
  host: Pick<Host, 'redact'> = {},
  { startedAt, reading }: Partial<CutShort> = {},
): Promise<Evidence> {
  return inTurn(order.dir, async () => {
    const { redact } = withDefaults(host, order);
    const record = await StoredJob.open(order, redact);
    const { outcome, updatedAt, durationMs } = record.evidence;
    if (outcome !== 'running') return record.evidence;
    const lastSign = Math.max(Date.parse(updatedAt), reading?.at ?? 0, startedAt ?? 0);
    const follows = order.base && record.progress.phase !== 'accepted';
    const captured = follows
      ? await captureResult(record, await openRepository(order.projectDir), redact)
      : {};
    await record.save({
      diff: captured.diff,
      evidence: {
        ...captured.evidence,
        outcome: 'interrupted',
        reason: 'The job was interrupted.',
        durationMs: durationMs + lastSign - (startedAt ?? lastSign),
        ...(reading && spendingWith(record.evidence, reading)),
      },
    });
    return record.redactedEvidence;
  });
}
