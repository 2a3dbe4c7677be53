import { some } from '@citadel/plain-text';
import { byApproval, specDigest, standingOf } from '@citadel/spec-store';
import { chooseForRunAll } from '../decisions/run';
import { button } from '../outbox/message';
import { lines } from '../text/rich';
import { offerCandidates } from './candidates';
import { errorReply } from './errors';
import { findAsSeen, findSpec, type Found } from './find-spec';
import { orderJob } from './order-job';
import { refusal, type Handler, type Reply, type Request, type Uses } from './request';

export const run: Handler<'run', 'jobs' | 'log'> = async ({ ids, seen }, request, parts) => {
  if (ids === 'all') return runAll(request, parts);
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
      request,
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

async function runAll(request: Request, parts: Uses<'jobs' | 'log'>): Promise<Reply[]> {
  const { project } = request;
  const approved = (await project.specs.list()).filter(({ status }) => status === 'approved');
  const { run, thrownOut } = chooseForRunAll(await parts.jobs.factsOfEach(project, approved));
  const replies = await runEach(
    request,
    parts,
    run.map(({ spec }) => ({ project, spec })),
  );
  const ids = thrownOut.map(({ spec }) => spec.id);
  const none = !run.length && 'No approved spec is waiting to run. See /specs';
  const leftOut =
    ids.length > 0 &&
    `Left out, since you discarded or undid the work: ${some(ids, 8)}. To run one again, name it: /run ${ids[0]}`;
  return none || leftOut ? [...replies, { text: lines(none, leftOut), refused: !!none }] : replies;
}

/** Orders the jobs in order of approval. One that is refused does not hold up the others. */
async function runEach(request: Request, { jobs, log }: Uses<'jobs' | 'log'>, found: Found[]) {
  const replies: Reply[] = [];
  for (const one of found.sort((a, b) => byApproval(a.spec, b.spec))) {
    const reply = await orderJob(jobs, request, one).catch((error: unknown) =>
      errorReply(log, error),
    );
    if (reply) replies.push(reply);
  }
  const queued = replies.filter(({ refused }) => !refused);
  if (queued.length < 2) return replies;
  const together = { text: lines(...queued.map(({ text }) => text)), silent: true };
  return [together, ...replies.filter(({ refused }) => refused)];
}
