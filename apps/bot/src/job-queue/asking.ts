import { randomUUID } from 'node:crypto';
import type { Evidence } from '@citadel/spec-store';
import type { Permission, PermissionRequest, Question } from '@citadel/worker-runner';
import type { Activity } from '../workers/activity';
import type { AskOwner } from '../workers/asks/asks';
import type { Budget } from '../workers/asks/budget';
import { askPermission } from '../workers/asks/permission';
import { NO_MATERIAL } from '../workers/input/input';
import type { Task } from './task';
import { gistOf, type JobAnswer, type JobAsk, type Wish } from './wishes';

/**
 * How a running job asks the owner. Other jobs use its slot meanwhile. With no answer in time, a
 * request is denied so that the job can try without it, and anything else parks the job.
 */
export class Asking {
  constructor(
    private readonly task: Task,
    private readonly activity: Activity,
  ) {}

  readonly onPermission = async (
    request: PermissionRequest,
    signal: AbortSignal,
  ): Promise<Permission> => {
    const { task } = this;
    const permission =
      this.#takeAnswerTo(request) ??
      (await this.#put({ request }, async (ask) => {
        const permission = await askPermission(ask, request, this.#timeoutMs, signal);
        return { result: permission, answer: { request, permission } };
      }));
    if (typeof permission === 'string') task.save({ afterCrash: 'was-allowed' });
    return permission;
  };

  readonly onQuestion = (question: Question, signal: AbortSignal): Promise<string | undefined> =>
    this.#put({ question }, async (ask) => {
      const text = await this.activity.question(question, signal, ask);
      return { result: text, answer: { question, words: { ...NO_MATERIAL, text: text ?? '' } } };
    });

  /** With the day's budget used up, another job could do nothing with the slot. */
  readonly getsMore = (budget: Budget): Promise<boolean> => {
    const askForMore = (ask?: AskOwner) =>
      this.activity.askForMore(budget, this.task.stop.signal, ask);
    if (budget.of === 'day') return askForMore();
    return this.#put({ budget }, async (ask) => ({ result: await askForMore(ask) }));
  };

  get #timeoutMs(): number {
    return this.task.project.settings.askTimeoutMinutes * 60_000;
  }

  /** A denial holds for the whole attempt, and a permission is used up. */
  #takeAnswerTo({ kind, subject }: PermissionRequest): Permission | undefined {
    const found = this.task.job.answers
      ?.filter((answer) => 'request' in answer)
      .find(({ request }) => request.kind === kind && request.subject === subject);
    if (typeof found?.permission === 'string') this.#forget(found);
    return found?.permission;
  }

  async #put<T>(
    wish: Wish,
    putWith: (ask: AskOwner) => Promise<{ result: T; answer?: JobAnswer }>,
  ): Promise<T> {
    const { task } = this;
    const open = newAsk(task, wish, 'open');
    const seen = { isAnswered: false };
    const ask: AskOwner = async (one) => {
      const outcome = await this.activity.ask({
        ...one,
        slot: open.id,
        timeoutMs: this.#timeoutMs,
      });
      seen.isAnswered = 'value' in outcome;
      if (outcome.kind === 'timed-out') this.#onSilence(open);
      return outcome;
    };
    task.save({ ask: open });
    const answered = putWith(ask).then((given) => {
      // It may be long until the slot is back, and a crash must not lose the answer.
      const answers = [...(task.job.answers ?? [])];
      if (seen.isAnswered && given.answer) answers.push(given.answer);
      const isOver = task.job.ask === open && (seen.isAnswered || !task.closing.aborted);
      task.save({ answers, ask: isOver ? undefined : task.job.ask });
      return given;
    });
    // Outside git, jobs share the project folder.
    const { result, answer } = await (task.job.order?.base
      ? task.slot.lendUntil(answered, task.stop.signal)
      : answered);
    if (answer && !task.stop.signal.aborted) this.#forget(answer);
    return result;
  }

  #onSilence(ask: JobAsk): void {
    const { task } = this;
    if ('request' in ask.wish) return task.save({ unanswered: ask.wish.request });
    task.save({ ask: { ...ask, phase: 'parked' } });
    task.stop.abort();
  }

  #forget(answer: JobAnswer): void {
    this.task.save({ answers: this.task.job.answers?.filter((one) => one !== answer) });
  }
}

/** What an attempt that has ended is parked with, if an answer could get it further. */
export function parkedWith(task: Task, { outcome }: Evidence): JobAsk | undefined {
  const { ask, unanswered: request } = task.job;
  if (ask?.phase === 'parked') return ask;
  const couldNotGoOn = ['blocked', 'checks-failed', 'no-changes', 'failed'].includes(outcome);
  return request && couldNotGoOn ? newAsk(task, { request }, 'parked') : undefined;
}

function newAsk({ parts }: Task, wish: Wish, phase: JobAsk['phase']): JobAsk {
  return { id: randomUUID(), wish, gist: gistOf(wish, parts.secrets.redact), phase };
}
