import { some } from '@citadel/plain-text';
import { byApproval, specDigest, standingOf, type Spec } from '@citadel/spec-store';
import { chooseForRunAll } from '../decisions/run';
import type { JobQueue } from '../job-queue/queue';
import { button } from '../outbox/message';
import { lines } from '../text/rich';
import { offerCandidates } from './candidates';
import { errorReply } from './errors';
import { findAsSeen, findSpec, type Found } from './find-spec';
import { orderJob, orderJobs } from './order-job';
import { refusal, type Handler, type Reply, type Request, type Uses } from './request';

export const run: Handler<'run', 'jobs' | 'log'> = async ({ ids, seen, on }, request, parts) => {
  if (ids === 'all') return runAll(parts.jobs, { ...request, on });
  if (!ids.length) {
    return offerCandidates(request, {
      verb: 'run',
      statuses: ['approved'],
      intent: (spec) => ({ kind: 'run', ids: [spec.id], seen: specDigest(spec) }),
      all: button(request.project, 'Run all', { kind: 'run', ids: 'all' }, 'primary'),
    });
  }
  const notFound: Reply[] = [];
  const note = (error: unknown) => void notFound.push(errorReply(parts.log, error));
  const found = await Promise.all(ids.map((id) => findAsSeen(request, id, seen).catch(note)));
  return [
    ...(await runEach(
      { ...request, on },
      parts,
      found.flatMap((one) => one ?? []),
    )),
    ...notFound,
  ];
};

export const catchUp: Handler<'catch-up', 'jobs'> = async ({ id }, request, { jobs }) => {
  const found = await findSpec(request, id);
  if (!jobs.store.get(found.project.dir, id)) {
    return refusal(`That job of ${id} is over, so nothing was changed.`);
  }
  return orderJob(jobs, request, found, { catchUp: true });
};

export const reviewAgain: Handler<'review', 'jobs'> = async ({ id }, request, { jobs }) => {
  const found = await findSpec(request, id);
  const { next } = standingOf(await jobs.facts(found.project, found.spec));
  if (!next.includes('review')) return refusal(`${id} has no review to run again. See /spec ${id}`);
  return orderJob(jobs, request, found);
};

/**
 * Starts the approved specs as a plan: all of them, or those `among` the given ones. The replies are
 * for the caller to post. A `refused` one says what did not start.
 */
export async function runAll(
  jobs: JobQueue,
  request: Pick<Request, 'project' | 'place' | 'sentAt'> & { on?: string },
  among?: readonly Spec[],
): Promise<Reply[]> {
  const { project } = request;
  const specs = among ?? (await project.specs.list());
  const approved = specs.filter(({ status }) => status === 'approved').sort(byApproval);
  const { run, thrownOut } = chooseForRunAll(await jobs.factsOfEach(project, approved));
  const replies = await orderJobs(jobs, request, run, { asPlan: true, on: request.on });
  const ids = thrownOut.map(({ spec }) => spec.id);
  const none = !run.length && 'No approved spec is waiting to run. See /specs';
  const leftOut =
    ids.length > 0 &&
    `Left out, since you discarded or undid the work: ${some(ids, 8)}. To run one again, name it: /run ${ids[0]}`;
  return none || leftOut
    ? [...replies, { text: lines(none, leftOut), refused: !!none, idle: true }]
    : replies;
}

/** A typed id may belong to another project, so each project gets an order of its own. */
async function runEach(
  request: Request & { on?: string },
  { jobs, log }: Uses<'jobs' | 'log'>,
  found: Found[],
) {
  const replies: Reply[] = [];
  for (const project of new Set(found.map((one) => one.project))) {
    const specs = found.filter((one) => one.project === project).map(({ spec }) => spec);
    const ordered = jobs
      .factsOfEach(project, [...new Set(specs)].sort(byApproval))
      .then((facts) => orderJobs(jobs, { ...request, project }, facts, { on: request.on }));
    replies.push(...(await ordered.catch((error: unknown) => [errorReply(log, error)])));
  }
  return replies;
}
