import { runJob, withdrawFollowUp, type JobHost } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import type { CheckPlan } from '@citadel/spec-store';
import { answerCard, noAnswerCard } from '../cards/answer-cards';
import { startText } from '../cards/start-text';
import type { Activity } from '../workers/activity';
import { hosted } from './host';
import { prepare } from './prepare';
import { present } from './present';
import type { Task } from './task';
import { lateAnswers } from './wishes';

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
    activity.journal.write(
      followUp ? { role: 'ceo', text: followUp.words } : { event: 'step', text: 'Started' },
    );
    const { text, images } = followUp ?? {};
    const answers = await lateAnswers(job.answers ?? [], (words) =>
      activity.read(words, stop.signal),
    );
    const news = { followUp: text, followUpImages: images, ...answers, catchUp, moveTo };
    return runJob({ ...order, ...news, pushed, ciFailure: job.ciFailure }, host);
  }
  const run = () => hosted(task, order, attempt, announce);
  const inPlace = () => task.parts.safetyNet.alongside(project, `the job ${spec.id}`, run);
  const { evidence, failure, answer } = await (order.base ? run() : project.whileWritable(inPlace));
  if (task.closing.aborted && evidence.outcome === 'stopped') return;
  if (answer !== undefined)
    return present(task, order, evidence, { answer: answerCard(project, spec.id, answer) });

  // A job that is parked, or has more to hear, is yet to act on the owner's words.
  const { input, ask, unanswered } = task.job;
  if (input && !ask && !unanswered && task.messages.waiting.length === 0) {
    const standing = await withdrawFollowUp(order, task.parts.secrets);
    if (standing) {
      task.save({ input: undefined, failedInput: input });
      const why = noAnswerCard(project, { evidence, failure });
      return present(task, order, standing, { answer: why });
    }
  }
  await present(task, order, evidence, { failure });
}
