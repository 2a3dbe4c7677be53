import { readOnlyWorker, type Worker } from '@citadel/registry';
import { hasResult, type Spec } from '@citadel/spec-store';
import { workerName } from '../cards/heading';
import type { Project } from '../projects/project';
import type { Ask } from '../workers/asks/asks';
import type { RunInput } from '../workers/input/input';
import { sendTo } from './address';
import { answersQuestion } from './answer';
import { findSpec } from './find-spec';
import type { Focus } from './focus';
import { orderJob } from './order-job';
import { refusal, type Handler, type Reply, type Request, type Uses } from './request';

/** Plain text goes to a question that waits, else to what it replies to, else to the active worker. */
export const message: Handler<
  'message',
  'asks' | 'attachments' | 'focus' | 'jobs' | 'runs'
> = async ({ text }, request, parts) => {
  const { asks, attachments, focus, jobs } = parts;
  const { project, place, about } = request;
  const input = { ...request.material, text };
  attachments.check(input.attachments);
  if (answersQuestion(asks, project, input, (ask) => isMeant(ask, request, focus)))
    return undefined;

  if (about?.job !== undefined && jobs.store.get(project.dir, about.job))
    return tellJob(parts, request, about.job, { ...input, quote: undefined });
  const spec = about?.spec && (await project.specs.get(about.spec.id));
  const { worker: active, problem } = focus.active(place, project);
  // A job's developer is gone with its job. The one in the chat knows nothing of it.
  const named = about?.worker && about.job === undefined ? project.worker(about.worker) : undefined;
  const worker = spec ? authorOf(project, spec) : named;
  if (about && !worker && active.type !== 'chat')
    return replyToNobody(parts, request, active, input);
  await sendTo(parts, request, worker ?? active, input);
  if (worker || problem === undefined) return undefined;
  return {
    text: `⚠️ ${problem}\nSo your message went to ${workerName(active)}, who only reads, and who is now the active worker. Choose another with /workers`,
    about: { project: project.dir, worker: active.id },
  };
};

export const sendAgain: Handler<'send-again', 'jobs'> = ({ id }, request, parts) => {
  const input = parts.jobs.store.get(request.project.dir, id)?.failedInput;
  return input
    ? tellJob(parts, request, id, input)
    : refusal(`The job of ${id} has moved on since, so nothing was sent.`);
};

/** A job that is under way keeps the message for its developer. One that has ended goes on with it. */
export async function tellJob(
  { jobs }: Uses<'jobs'>,
  request: Request,
  specId: string,
  input: RunInput,
): Promise<Reply | undefined> {
  const { project, id, place, messageId } = request;
  const jobNow = () => jobs.store.get(project.dir, specId);
  const isUnderWay = () => ['queued', 'running'].includes(jobNow()?.state ?? '');
  const keep = () => jobs.messages(project, specId).add({ id, place, messageId, input });
  if (isUnderWay()) {
    keep();
    return undefined;
  }

  const job = jobNow();
  // An order holds one request, and the one that it has was cut short before it was served.
  const unserved = hasResult(job) ? job.input : undefined;
  if (unserved) keep();
  const found = await findSpec(request, specId);
  const reply = await orderJob(jobs, request, found, { input: unserved ?? input });
  // A job can also go on by itself, and may just have.
  if (!reply?.refused || !isUnderWay()) return reply;
  keep();
  return undefined;
}

export const authorOf = (project: Project, { author }: Spec): Worker =>
  project.registry.worker(author ?? '') ?? project.worker('consultant');

/** The owner may have meant any worker, so it goes to one that can only read. */
async function replyToNobody(
  parts: Uses<'focus' | 'runs'>,
  request: Request,
  active: Worker,
  input: RunInput,
): Promise<Reply> {
  const { project } = request;
  const reader = readOnlyWorker(project.registry.current) as Worker;
  await sendTo(parts, request, reader, input);
  const command = active.id === 'developer' ? '/d' : `/w ${active.id}`;
  return {
    text: `Your reply went to ${workerName(reader)}, to be safe. For ${workerName(active)}, start with ${command}`,
    about: { project: project.dir, worker: reader.id },
    silent: true,
  };
}

function isMeant(
  ask: Ask & { id: string },
  { project, place, about }: Request,
  focus: Focus,
): boolean {
  // A question whose own chat is gone is shown in another.
  if (about?.ask === ask.id) return true;
  if (ask.place.chatId !== place.chatId) return false;
  if (about) return ask.about.worker === about.worker && ask.about.job === about.job;
  const isActive = ask.about.worker === focus.worker(place, project).id;
  const isFreshFromJob = ask.about.job !== undefined && !ask.isStale;
  return ask.place.topicId === place.topicId && (isFreshFromJob || isActive);
}
