import type { Decision, JobOrder } from '@citadel/job';
import { oneLine, sections, visible } from '@citadel/plain-text';
import type { Permission, PermissionRequest, Question } from '@citadel/worker-runner';
import { spentOf, type Budget } from '../workers/asks/budget';
import { WISHES } from '../workers/asks/permission';
import type { RunInput } from '../workers/input/input';

/** What a job wants of the owner. */
export type Wish = { question: Question } | { request: PermissionRequest } | { budget: Budget };

/** A wish that has been put to the owner. */
export interface JobAsk {
  /** Also names its card, whose buttons thus outlive a restart. */
  id: string;
  wish: Wish;
  /** The wish in one line, redacted. */
  gist: string;
  /** `open` while the job's run waits for it. Nothing runs for one that is `parked`. */
  phase: 'open' | 'parked';
  /** Set once the owner has had its card brought back, in order to answer it. */
  isRecalled?: boolean;
}

/** An answer that has yet to reach the job. */
export type JobAnswer =
  { question: Question; words: RunInput } | { request: PermissionRequest; permission: Permission };

export function gistOf(wish: Wish, redact: (text: string) => string): string {
  if ('budget' in wish) return `Its budget is used up, with ${spentOf(wish.budget)}.`;
  const text =
    'question' in wish
      ? wish.question.question
      : `${WISHES[wish.request.kind]} ${wish.request.subject}`;
  return oneLine(visible(redact(text)), 300);
}

/** Tells a job the answers that came after its run had ended. */
export async function lateAnswers(
  answers: readonly JobAnswer[],
  read: (words: RunInput) => Promise<{ text: string }>,
): Promise<Pick<JobOrder, 'answer' | 'decisions'>> {
  const decisions: Decision[] = [];
  const texts = answers.map(async (answer) => {
    if ('question' in answer) {
      const { text } = await read(answer.words);
      decisions.push({ question: answer.question.question, answer: text });
      return `You asked: ${answer.question.question}\n\nThe owner answers: ${text}`;
    }
    const { request, permission } = answer;
    const verdict =
      typeof permission === 'object'
        ? 'The owner has denied it. Do without it, or say that you are blocked.'
        : 'The owner has now allowed it. If it is still needed, try exactly that again.';
    return `The owner was asked: ${WISHES[request.kind]}\n\n${request.subject}\n\n${verdict}`;
  });
  const cutShort =
    answers.length > 0 &&
    'If your last call was rejected or interrupted, that was Citadel pausing the job, not the owner refusing.';
  return { answer: sections(...(await Promise.all(texts)), cutShort), decisions };
}
