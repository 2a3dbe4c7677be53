import { count } from '../text/units';
import { button, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import type { QueuedRun } from '../runs/store';
import { findSpec, type Bot, type Handler, type Request } from './request';

type Effect = 'stopping' | 'dropped' | undefined;

export const stop: Handler<'stop'> = async (intent, request) => {
  const isAll = intent.target?.toLowerCase() === 'all' && !request.project.registry.worker('all');
  const target = isAll ? undefined : intent.target;
  const effects =
    target === undefined
      ? await stopAll(request.bot, request.project)
      : await stopOne(request, target);
  const dropped = droppedNotice(effects);
  if (dropped) return dropped;
  if (effects.includes('stopping')) return undefined;
  if (target) return { text: `${target} is not running.` };
  const others = busyElsewhere(request);
  if (!others.length) return { text: 'Nothing is running.' };
  return {
    text: `Nothing is running in ${request.project.name}.`,
    buttons: others.map((one) => [stopButton(one, `Stop all in ${one.name}`)]),
  };
};

export const stopButton = (project: Project, label = 'Stop all'): Button =>
  button(project, label, { kind: 'stop' }, 'danger');

/** What was running says itself that it stopped. What only waited has no voice of its own. */
export function droppedNotice(effects: Effect[]): Message | undefined {
  const dropped = effects.filter((effect) => effect === 'dropped').length;
  return dropped ? { text: `⏹ Took ${count(dropped, 'order')} off the queue.` } : undefined;
}

/** The other projects in which a worker is at work. */
export function busyElsewhere({ bot, project }: Request): Project[] {
  const isBusy = (one: Project) =>
    bot.runs.running(one).length > 0 ||
    bot.jobs.store.list(one.dir).some(({ state }) => state === 'running');
  return bot.projects.filter((one) => one !== project && isBusy(one));
}

/** What waits goes first, so that nothing starts in the place of what is stopped. */
export async function stopAll(bot: Bot, project: Project): Promise<Effect[]> {
  const { runs } = bot;
  const all = [...runs.store.list(project.dir, 'queued'), ...underWay(bot, project)];
  return [...all.map((run) => runs.cancel(run)), ...(await stopJobs(bot, project))];
}

/** A run that has had its last word, and is only being cleared away, would not say that it stopped. */
function underWay({ runs }: Bot, project: Project): QueuedRun[] {
  const all = runs.running(project).map(({ run }) => run);
  return all.filter(({ state }) => state !== 'done' && state !== 'held');
}

async function stopJobs({ jobs }: Bot, project: Project): Promise<Effect[]> {
  const effects: Effect[] = [];
  for (const state of ['queued', 'running', 'merging']) {
    for (const job of jobs.store.list(project.dir).filter((one) => one.state === state)) {
      effects.push(await jobs.stop(project, job.specId));
    }
  }
  return effects;
}

async function stopOne(request: Request, target: string): Promise<Effect[]> {
  const { bot, project } = request;
  const worker = project.registry.worker(target);
  if (worker) {
    const active = underWay(bot, project).find((run) => run.worker === worker.id);
    if (active) return [bot.runs.cancel(active)];
    return worker.id === 'developer' ? stopJobs(bot, project) : [];
  }
  const found = await findSpec(request, target).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    const text = `"${target}" is neither a worker nor a spec, so nothing was stopped.`;
    throw new Refusal(text, [stopButton(project)]);
  });
  return [await bot.jobs.stop(found.project, found.spec.id)];
}
