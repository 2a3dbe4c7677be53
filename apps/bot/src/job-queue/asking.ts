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

/** Lets other jobs have something during a wait, and resolves once this job has it back. */
export type Lend = <T>(wait: Promise<T>) => Promise<T>;

/**
 * How a running job asks the owner. While a worker waits, other jobs use its slot and its place on
 * the machine. With no answer in time, a request is denied so that the job can try without it, and
 * anything else parks the job.
 */
export class Asking {
  constructor(
    private readonly task: Task,
    private readonly activity: Activity,
    private readonly lendPlace: Lend,
  ) {}

  readonly onPermission = (request: PermissionRequest, signal: AbortSignal): Promise<Permission> =>
    this.#permit(request, signal, this.#lend);

  /** Lends nothing: a borrower could wait for this very command, and so never give it back. */
  readonly onCommandPermission = (
    request: PermissionRequest,
    signal: AbortSignal,
  ): Promise<Permission> => this.#permit(request, signal, (wait) => wait);

  readonly onQuestion = (question: Question, signal: AbortSignal): Promise<string | undefined> =>
    this.#put({ question }, this.#lend, async (ask) => {
      const text = await this.activity.question(question, signal, ask);
      return { result: text, answer: { question, words: { ...NO_MATERIAL, text: text ?? '' } } };
    });

  /** With the day's budget used up, another job could do nothing with the slot. */
  readonly getsMore = (budget: Budget): Promise<boolean> => {
    const askForMore = (ask?: AskOwner) =>
      this.activity.askForMore(budget, this.task.stop.signal, ask);
    if (budget.of === 'day') return this.lendPlace(askForMore());
    return this.#put({ budget }, this.#lend, async (ask) => ({ result: await askForMore(ask) }));
  };

  /** Outside git, jobs share the project folder, so there the slot is kept. */
  readonly #lend: Lend = (wait) => {
    const { job, slot, stop } = this.task;
    return this.lendPlace(job.order?.base ? slot.lendUntil(wait, stop.signal) : wait);
  };

  async #permit(request: PermissionRequest, signal: AbortSignal, lend: Lend): Promise<Permission> {
    const permission =
      this.#takeAnswerTo(request) ??
      (await this.#put({ request }, lend, async (ask) => {
        const permission = await askPermission(ask, request, this.#timeoutMs, signal);
        return { result: permission, answer: { request, permission } };
      }));
    if (typeof permission === 'string') this.task.save({ afterCrash: 'was-allowed' });
    return permission;
  }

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
    lend: Lend,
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
    const { result, answer } = await lend(answered);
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
