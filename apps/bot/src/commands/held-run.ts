import { Refusal } from '../refusal';
import type { QueuedRun } from '../runs/store';
import type { IntentOf } from '../outbox/intent';
import type { Handler, Request } from './request';

const HANDLED = 'That has already been dealt with, so nothing was changed.';

export const release: Handler<'release'> = (intent, request) => {
  const run = findRun(intent, request);
  if (run.state !== 'held') throw new Refusal(HANDLED);
  const waits = request.bot.runs.release(request.project, run);
  return waits ? { text: '🕓 It goes next, when the worker is free.', silent: true } : undefined;
};

export const cancel: Handler<'cancel'> = (intent, request) => {
  const run = findRun(intent, request);
  const text = run.writes ? 'Discarded. Files that it changed stay as they are.' : 'Cancelled.';
  if (request.bot.runs.cancel(run) === 'stopping') return undefined;
  return { text, replyTo: run.messageId, silent: true };
};

function findRun({ run, round }: IntentOf<'release' | 'cancel'>, { bot }: Request): QueuedRun {
  const found = bot.runs.store.get(run);
  if (found?.round !== round) throw new Refusal(HANDLED);
  return found;
}
