import { hasResult } from '@citadel/spec-store';
import type { QueuedJob } from '../job-queue/store';
import { button, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import type { QueuedRun } from '../runs/store';
import { count } from '../text/units';
import { findSpec, NotFound } from './find-spec';
import { refusal, type Handler, type Request, type Uses } from './request';

type Queues = Uses<'jobs' | 'runs'>;
type Effect = 'stopping' | 'dropped' | undefined;

export const stop: Handler<'stop', 'jobs' | 'runs'> = async (intent, request, queues) => {
  const isAll = intent.target?.toLowerCase() === 'all' && !request.project.registry.worker('all');
  const target = isAll ? undefined : intent.target;
  const effects =
    target === undefined
      ? await stopAll(queues, request.project)
      : await stopOne(queues, request, target);
  if (!effects) {
    const text = `"${target ?? ''}" is neither a worker nor a spec, so nothing was stopped.`;
    return refusal(text, stopButton(request.project));
  }
  const dropped = droppedNotice(effects);
  if (dropped) return dropped;
  if (effects.includes('stopping')) return undefined;
  if (target) return { text: `${target} is not running.` };
  const others = busyElsewhere(queues, request.project);
  if (!others.length) return { text: 'Nothing is running.' };
  return {
    text: `Nothing is running in ${request.project.name}.`,
    buttons: others.map((one) => [stopButton(one, `Stop all in ${one.name}`)]),
  };
};

export const stopButton = (project: Project, label = 'Stop all'): Button =>
  button(project, label, { kind: 'stop' }, 'danger');

/** Reports dropped orders. A stopped run or job reports itself. */
export function droppedNotice(effects: Effect[]): Message | undefined {
  const dropped = effects.filter((effect) => effect === 'dropped').length;
  return dropped ? { text: `⏹ Took ${count(dropped, 'order')} off the queue.` } : undefined;
}

/** The other projects in which a worker is at work. */
export function busyElsewhere(queues: Queues, project: Project): Project[] {
  const isBusy = (one: Project) =>
    queues.runs.running(one).length > 0 ||
    queues.jobs.store.list(one.dir).some(({ state }) => state === 'running');
  return project.served.filter((one) => one !== project && isBusy(one));
}

/** Drops queued work first, or it would start as soon as the running work is stopped. */
export async function stopAll(queues: Queues, project: Project): Promise<Effect[]> {
  const { runs } = queues;
  const all = [...runs.store.list(project.dir, 'queued'), ...underWay(queues, project)];
  return [...all.map((run) => runs.cancel(run)), ...(await stopJobs(queues, project))];
}

/** Leaves out runs that have answered and are only being cleaned up, since they report no stop. */
function underWay({ runs }: Queues, project: Project): QueuedRun[] {
  const all = runs.running(project).map(({ run }) => run);
  return all.filter(({ state }) => state !== 'done' && state !== 'held');
}

async function stopJobs({ jobs }: Queues, project: Project): Promise<Effect[]> {
  const effects: Effect[] = [];
  // A job at rest may have a merge that waits for its turn on a forge.
  const phaseOf = ({ state, wish }: QueuedJob) =>
    wish && hasResult({ state }) ? 'waiting' : state;
  for (const phase of ['waiting', 'queued', 'running', 'merging']) {
    for (const job of jobs.store.list(project.dir).filter((one) => phaseOf(one) === phase)) {
      effects.push(await jobs.stop(project, job.specId));
    }
  }
  return effects;
}

/** Resolves to `undefined` for a name that means nothing. */
async function stopOne(
  queues: Queues,
  request: Request,
  target: string,
): Promise<Effect[] | undefined> {
  const { project } = request;
  const worker = project.registry.worker(target);
  if (worker) {
    const its = underWay(queues, project).filter((run) => run.worker === worker.id);
    const active = its.find(({ routine }) => !routine) ?? its[0];
    if (active) return [queues.runs.cancel(active)];
    return worker.id === 'developer' ? stopJobs(queues, project) : [];
  }
  // The job is enough, since its spec may be gone or unreadable.
  if (queues.jobs.store.get(project.dir, target)) return [await queues.jobs.stop(project, target)];
  const found = await findSpec(request, target).catch((error: unknown) => {
    if (!(error instanceof NotFound)) throw error;
    return undefined;
  });
  return found && [await queues.jobs.stop(found.project, found.spec.id)];
}
