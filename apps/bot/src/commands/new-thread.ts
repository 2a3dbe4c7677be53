import type { Handler } from './request';

/** Takes its turn in the worker's queue, so that earlier messages still get their history. */
export const newThread: Handler<'new', 'focus' | 'runs'> = (_, request, { focus, runs }) => {
  const { project, place, id, messageId, sentAt, about } = request;
  const worker = about?.worker ? project.worker(about.worker) : focus.worker(place, project);
  runs.add(project, worker, { id, place, messageId, sentAt, fresh: true });
  return undefined;
};
