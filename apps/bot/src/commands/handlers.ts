import type { Intent } from '../outbox/intent';
import { address } from './address';
import { answer } from './answer';
import { approve, approveAndRun } from './approve';
import { approveAll } from './approve-all';
import { askAgain } from './ask-again';
import { changes, neverMind, revise } from './ask-for-text';
import { compact } from './compact';
import { config } from './config';
import { cost } from './cost';
import { diff } from './diff';
import { discard } from './discard';
import { done } from './done';
import { cancel, release, sendNow } from './held-run';
import { help, start } from './help';
import { invalid } from './invalid';
import { decline, keep, remove } from './keep';
import { merge, mergeAll } from './merge';
import { message, sendAgain } from './message';
import { model, retryStronger, setModel } from './model';
import { newThread } from './new-thread';
import { notes } from './notes';
import { openPort } from './open-port';
import { project } from './project';
import { passOn, pullRequest, pushAll } from './pull-request';
import { reject } from './reject';
import type { CommandParts, Handler, Replies, Request } from './request';
import { restore } from './restore';
import { role } from './role';
import { routines, routineStep } from './routines';
import { catchUp, reviewAgain, run } from './run';
import { show } from './show';
import { spec } from './spec';
import { page, specs } from './specs';
import { status } from './status';
import { stop } from './stop';
import { tryNow } from './try-now';
import { undo } from './undo';
import { workers } from './workers';

// prettier-ignore
const HANDLERS: { [Kind in Intent['kind']]: Handler<Kind, keyof CommandParts> } = {
  message, 'send-again': sendAgain, address, role, workers, new: newThread, compact, project,
  specs, page, spec, approve, 'approve-run': approveAndRun, 'approve-all': approveAll, reject, revise, done,
  run, 'catch-up': catchUp, review: reviewAgain, changes, diff, merge, 'merge-all': mergeAll, discard, undo, restore,
  pr: pullRequest, 'pr-all': pushAll, 'pass-on': passOn,
  stop, release, cancel, 'send-now': sendNow, answer, config, 'open-port': openPort, 'never-mind': neverMind,
  'try-now': tryNow, 'ask-again': askAgain, show,
  model, 'set-model': setModel, 'retry-stronger': retryStronger,
  notes, routines, routine: routineStep, keep, decline, remove,
  status, cost, help, start, invalid, ignore: () => undefined,
};

export async function handle(
  intent: Intent,
  request: Request,
  parts: CommandParts,
): Promise<Replies> {
  return (HANDLERS[intent.kind] as Handler<Intent['kind'], keyof CommandParts>)(
    intent,
    request,
    parts,
  );
}
