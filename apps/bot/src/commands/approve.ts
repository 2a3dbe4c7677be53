import { specDigest } from '@citadel/spec-store';
import { specName } from '../cards/spec-card';
import { runButton, showButton } from '../cards/step-buttons';
import { decideApproval } from '../decisions/approve';
import { StoredValue } from '../home/stored-value';
import { button } from '../outbox/message';
import { rich } from '../text/rich';
import { offerAllDrafts } from './approve-all';
import { offerCandidates } from './candidates';
import { errorReply } from './errors';
import { findAsSeen, type Found } from './find-spec';
import { orderJob } from './order-job';
import { refusal, type Handler, type Reply, type Request } from './request';

export const approve: Handler<'approve', 'log'> = async ({ ids, seen }, request, { log }) => {
  if (!ids.length) return offerDrafts(request);
  if (ids.join().toLowerCase() === 'all') return offerAllDrafts(request.project);
  const replies: Reply[] = [];
  // One that is refused does not hold up the others.
  for (const id of ids) {
    const reply = findAsSeen(request, id, seen).then(approveOne);
    replies.push(await reply.catch((error: unknown) => errorReply(log, error)));
  }
  return replies;
};

/** A crash between its two steps has the same press handled again, which then takes the second. */
export const approveAndRun: Handler<'approve-run', 'db' | 'jobs'> = async (
  { id, seen },
  request,
  { db, jobs },
) => {
  const found = await findAsSeen(request, id, seen);
  const { project, spec } = found;
  const press = new StoredValue<string>(db, 'approve-run', project.dir);
  if (spec.status !== 'draft' && press.get() === request.id) {
    const state = jobs.store.get(project.dir, spec.id)?.state;
    return state && state !== 'kept' ? undefined : orderJob(jobs, request, found);
  }
  if (spec.status === 'draft') press.set(request.id);
  const reply = await approveOne(found);
  return reply.refused ? reply : orderJob(jobs, request, await findAsSeen(request, id, seen));
};

async function approveOne({ project, spec }: Found): Promise<Reply> {
  const decision = decideApproval(spec);
  if (decision.outcome === 'not-a-draft') {
    const next =
      spec.status === 'approved' ? runButton(project, spec) : showButton(project, spec.id);
    return refusal(`${spec.id} is already ${spec.status}, so nothing was changed.`, next);
  }
  const { digest } = decision;
  await project.specs.transition(spec.id, 'approved', { by: 'ceo', from: 'draft', digest });
  return {
    text: rich`👍 Approved ${specName(spec)}`,
    buttons: [[runButton(project, spec)]],
    about: { project: project.dir },
  };
}

function offerDrafts(request: Request): Promise<Reply> {
  return offerCandidates(request, {
    verb: 'approve',
    statuses: ['draft'],
    all: button(request.project, 'All of them', { kind: 'approve', ids: ['all'] }),
    // A title is not enough to approve a text that was never shown.
    intent(spec) {
      const digest = specDigest(spec);
      return request.lastShown(request.project, spec.id) === digest
        ? { kind: 'approve', ids: [spec.id], seen: digest }
        : { kind: 'spec', id: spec.id };
    },
  });
}
