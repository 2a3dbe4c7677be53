import { messageOf, oneLine } from '@citadel/plain-text';
import type { PullWish } from '../job-queue/pull';
import { Refusal } from '../refusal';
import type { Visit } from './visit';

const PASSING: unknown[] = ['UNAVAILABLE', 'RATE_LIMITED', 'HEAD_MOVED'];
const NOT_DONE = { push: '⚠️ Not pushed', merge: '⚠️ Not merged', revert: '⚠️ Not undone' };

/** The branch is on the forge, which has then refused its pull request. */
export class NotOpened extends Refusal {}

/** Whether trying again later is all that it takes. */
export async function passesByItself(error: unknown): Promise<boolean> {
  const { code } = error as { code?: unknown };
  if (code !== 'fetch-failed') return PASSING.includes(code);
  // Git words a lost network and a refused login alike for a fetch and for a push.
  const { pushRefusal } = await import('@citadel/forge');
  return PASSING.includes(pushRefusal('', messageOf(error)).code);
}

/**
 * A wish that has `failed` is answered and dropped, but a merge that waits for its turn outlasts
 * what passes. Trouble with following is told once, unless it passes.
 */
export async function tellOfTrouble(
  visit: Visit,
  error: unknown,
  failed: PullWish | undefined,
): Promise<void> {
  const passes = await passesByItself(error);
  const { job, parts } = visit;
  const reason = parts.secrets.redact(messageOf(error));
  const waitsOn = passes && failed?.does === 'merge' && failed.isWaiting;
  if (failed && !waitsOn) {
    return visit.commit({ wish: undefined }, () => {
      const isOver = failed.does === 'revert';
      const title =
        error instanceof NotOpened ? '⚠️ Pushed, but not opened' : NOT_DONE[failed.does];
      const card = visit.card(title, reason, failed.does === 'push' && 'The work is kept.');
      visit.post(isOver ? { text: card.text } : card);
      if (isOver) parts.jobs.store.remove(job);
    });
  }
  const { pull } = job;
  const trouble = oneLine(reason, 400);
  const isNews = pull?.trouble !== trouble && !passes;
  return visit.commit({ pull: pull && { ...pull, trouble } }, () => {
    const { text } = visit.card(
      '⚠️ Cannot follow its pull request',
      reason,
      'Citadel keeps trying.',
    );
    if (isNews) visit.post({ text });
  });
}
