import { discardJob, isDecided, runJob, type JobHost, type JobOrder } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import { isReadyToMerge, type CheckPlan, type Evidence, type SpecFacts } from '@citadel/spec-store';
import type { RunFailure } from '@citadel/worker-runner';
import { workerHeading } from '../cards/heading';
import { pictureMessages } from '../cards/pictures';
import { resultCard } from '../cards/result-card';
import { startText } from '../cards/start-text';
import type { Message } from '../outbox/message';
import { markdown } from '../text/markdown';
import { italic, lines } from '../text/rich';
import type { Activity } from '../workers/activity';
import { parkedWith } from './asking';
import { factsOf } from './facts';
import { hosted } from './host';
import { prepare } from './prepare';
import { STATES } from './states';
import { recordOf } from './store';
import type { Task } from './task';
import { answersText } from './wishes';

/** Runs a job, from its first step or from where it stands, and shows its result. */
export async function work(task: Task): Promise<void> {
  const { project, job, stop } = task;
  const next = await prepare(task);
  if (next.does === 'wait') return;
  if (next.does === 'nothing') return present(task, next.order, next.evidence);
  const { order, catchUp, moveTo, pushed, start, lacking, evidence: earlier } = next;
  const { spec } = order;
  task.save({ order, startedAt: Date.now(), catchUp, afterCrash: 'resume' });

  const announce = (plan: CheckPlan, activity: Activity) =>
    activity.say({ text: startText(order, plan, start, lacking), silent: true });
  async function attempt(host: JobHost, activity: Activity) {
    let followUp;
    try {
      followUp = job.input && (await activity.read(job.input, stop.signal));
    } catch (error) {
      if (!stop.signal.aborted) task.save({ input: undefined });
      if (stop.signal.aborted || !earlier || moveTo || catchUp) throw error;
      // A voice message or a file that cannot be fetched must not cost the result its card.
      return { evidence: earlier, failure: undefined, answer: `⚠️ ${messageOf(error)}` };
    }
    activity.journal.write({ role: 'ceo', text: followUp?.words ?? `Run: ${spec.title}` });
    const { text, images } = followUp ?? {};
    const answer = await answersText(job.answers ?? [], (words) =>
      activity.read(words, stop.signal),
    );
    const news = { followUp: text, followUpImages: images, answer, catchUp, moveTo };
    return runJob({ ...order, ...news, pushed, ciFailure: job.ciFailure }, host);
  }
  const run = () => hosted(task, order, attempt, announce);
  const inPlace = () => task.parts.safetyNet.alongside(project, `the job ${spec.id}`, run);
  const { evidence, failure, answer } = await (order.base ? run() : project.whileWritable(inPlace));
  if (task.closing.aborted && evidence.outcome === 'stopped') return;
  await present(task, order, evidence, failure, answer);
}

/** Ends an attempt with its card, or with the `answer` that leaves the last card standing. */
export async function present(
  task: Task,
  order: JobOrder,
  evidence: Evidence,
  failure?: RunFailure,
  answer?: string,
) {
  const { project, job } = task;
  // The owner may have written after the job last looked, and no card may pass over that.
  const mustGoOn = () =>
    (isDecided(evidence.outcome) || answer !== undefined) && task.messages.waiting.length > 0;
  if (evidence.outcome === 'passed' && !order.base && !mustGoOn())
    return finishOutsideGit(task, order, evidence);
  const state = evidence.outcome === 'passed' ? 'passed' : 'kept';
  const isParked = state === 'kept' && job.ask?.phase === 'parked';
  const note = isParked ? 'The job waits for an answer.' : (evidence.reason ?? evidence.outcome);
  if (state === 'kept') await task.release('approved', note);

  // The card is about the text that the job worked on, which it held in this status.
  const spec = { ...order.spec, status: STATES[state].spec ?? order.spec.status };
  const { specs, others } = await factsOf(task.store, project, spec).catch(
    (): Pick<SpecFacts, 'specs' | 'others'> => ({ specs: [] }),
  );
  const { pull } = task.store.get(project.dir, job.specId) ?? job;
  const record = recordOf({ ...job, pull, state, obstacle: undefined });
  // The news of its push rings in its place.
  const silent =
    pull?.state === 'open' && pull.result !== evidence.commit && isReadyToMerge(evidence);
  const facts = { spec, specs, others, evidence, job: record };
  const card = { ...resultCard(project, facts, failure), silent };
  // An attempt that was cut short may not have acted on the owner's request, so Resume repeats it.
  const wasServed = !['interrupted', 'stopped'].includes(evidence.outcome) && !failure;
  const change = {
    ask: parkedWith(task, evidence),
    atWork: undefined,
    reading: undefined,
    move: undefined,
    obstacle: answer === undefined ? undefined : job.lastObstacle,
    lastObstacle: undefined,
    ciFailure: wasServed ? undefined : job.ciFailure,
    catchUp: wasServed ? undefined : job.catchUp,
    input: wasServed || evidence.outcome === 'stopped' ? undefined : job.input,
  };
  // A spec that has moved has lost its cards' buttons. That of passed work stays executing.
  const buttons = state === 'kept' ? card.buttons : undefined;
  const said = answer === undefined ? undefined : [answerMessage(task, answer, buttons)];
  // The card of a parked job's question says all that there is to say.
  const report = said ?? (isParked ? [] : [...(await pictureMessages(project, evidence)), card]);
  if (mustGoOn()) await task.conclude('queued', said ?? [], change);
  else await task.conclude(state, report, change);
}

function answerMessage(
  { project, job }: Task,
  answer: string,
  buttons: Message['buttons'],
): Message {
  const heading = workerHeading(project, project.worker('developer'), job.specId);
  const text = answer ? markdown(answer) : italic('It finished without an answer.');
  return {
    text: lines(heading, text, italic('Nothing has changed, so the last card stands.')),
    buttons,
  };
}

/** The work is in the project folder already, so there is nothing to merge. */
async function finishOutsideGit(task: Task, order: JobOrder, evidence: Evidence): Promise<void> {
  await task.release('done', evidence.checks.length ? undefined : 'Nothing was checked.');
  const spec = { ...order.spec, status: 'done' } as const;
  await task.conclude('none', resultCard(task.project, { spec, specs: [], evidence }));
  await discardJob(order).catch((error: unknown) => task.parts.log.error(error));
}
