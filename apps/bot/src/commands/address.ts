import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Worker } from '@citadel/registry';
import { canTransition } from '@citadel/spec-store';
import type { Ask } from '../workers/asks/asks';
import { isEmpty, type RunInput } from '../workers/input/input';
import { answersQuestion } from './answer';
import type { Handler, Request, Uses } from './request';
import { role } from './role';

export const address: Handler<
  'address',
  'asks' | 'attachments' | 'focus' | 'runner' | 'runs'
> = async ({ worker: id, text }, request, parts) => {
  const { project, place, about } = request;
  const input = { ...request.material, text };
  if (isEmpty(input)) return role({ kind: 'role', worker: id }, request, parts);
  const worker = project.worker(id);
  parts.attachments.check(input.attachments);
  // Queued, it would wait behind the very question that it answers.
  const isMeant = (ask: Ask) =>
    ask.about.worker === worker.id &&
    ask.about.job === about?.job &&
    ask.place.chatId === place.chatId &&
    ask.place.topicId === place.topicId &&
    !about?.spec;
  if (answersQuestion(parts.asks, project, input, isMeant))
    parts.focus.setWorker(place, project, worker);
  else await sendTo(parts, request, worker, input);
  return undefined;
};

/** Queues a message for a worker, which becomes the active one. */
export async function sendTo(
  { focus, runs }: Uses<'focus' | 'runs'>,
  request: Request,
  worker: Worker,
  input: RunInput,
): Promise<void> {
  const { project, place, id, messageId, sentAt, about } = request;
  const spec = about?.spec && (await project.specs.get(about.spec.id));
  const revises = spec && canTransition(spec.status, 'draft') ? spec.id : undefined;
  runs.add(project, worker, { id, place, messageId, sentAt, input: { ...input, revises } });
  // The worker gets its prompt first, and the rest is written while it thinks.
  await nextTurn();
  focus.setWorker(place, project, worker);
}
