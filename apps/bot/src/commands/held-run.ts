import { refusal, type Handler } from './request';

const HANDLED = 'That has already been dealt with, so nothing was changed.';

export const release: Handler<'release', 'runs'> = (intent, { project }, { runs }) => {
  const run = runs.store.get(intent.run);
  if (run?.round !== intent.round || run.state !== 'held') return refusal(HANDLED);
  const waits = runs.release(project, run);
  return waits ? { text: '🕓 It goes next, when the worker is free.', silent: true } : undefined;
};

export const cancel: Handler<'cancel', 'runs'> = (intent, _, { runs }) => {
  const run = runs.store.get(intent.run);
  if (run?.round !== intent.round) return refusal(HANDLED);
  const text = run.writes ? 'Discarded. Files that it changed stay as they are.' : 'Cancelled.';
  if (runs.cancel(run) === 'stopping') return undefined;
  return { text, replyTo: run.messageId, silent: true };
};

export const sendNow: Handler<'send-now', 'runs'> = (intent, { project }, { runs }) => {
  const run = runs.store.get(intent.run);
  if (run?.state !== 'queued') return refusal(HANDLED);
  if (!run.sendNow) runs.sendNow(project, run);
  return undefined;
};
