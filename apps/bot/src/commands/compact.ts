import { refusal, type Handler } from './request';

/** Like `/new`, it takes its turn in the worker's queue. */
export const compact: Handler<'compact', 'focus' | 'runs'> = (intent, request, { focus, runs }) => {
  const { project, place, id, messageId, sentAt, about } = request;
  if (about?.job !== undefined && !intent.worker)
    return refusal("A job's thread compacts itself when it is full.");
  const named = intent.worker ?? about?.worker;
  const worker = named ? project.worker(named) : focus.worker(place, project);
  runs.add(project, worker, { id, place, messageId, sentAt, compact: true });
  return undefined;
};
