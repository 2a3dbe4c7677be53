import { some } from '@citadel/plain-text';
import { specDigest } from '@citadel/spec-store';
import { runButton, specName } from '../cards/spec-card';
import { duration } from '../text/units';
import type { JobRequest } from '../job-queue/queue';
import { awaited, byApproval } from '../job-queue/schedule';
import { LIMITS } from '../limits';
import { button, type Message } from '../outbox/message';
import { Refusal } from '../refusal';
import { lines, rich } from '../text/rich';
import { offerCandidates } from './candidates';
import { errorReply } from './each';
import { findAsSeen, findSpec, type Found, type Handler, type Request } from './request';

export const run: Handler<'run'> = async ({ ids, seen }, request) => {
  const { bot, project } = request;
  if (ids !== 'all' && !ids.length) {
    return offerCandidates(request, {
      verb: 'run',
      statuses: ['approved'],
      intent: (spec) => ({ kind: 'run', ids: [spec.id], seen: specDigest(spec) }),
      all: button(project, 'Run all', { kind: 'run', ids: 'all' }, 'primary'),
    });
  }
  const refusals: Message[] = [];
  const refuse = (error: unknown) => void refusals.push(errorReply(bot, error));
  const found = await (ids === 'all'
    ? allApproved(request)
    : Promise.all(ids.map((id) => findAsSeen(request, id, seen).catch(refuse))));

  const waiting: Message[] = [];
  for (const one of found.flatMap((one) => one ?? []).sort((a, b) => byApproval(a.spec, b.spec))) {
    const notice = await queueJob(request, one).catch(refuse);
    if (notice) waiting.push(notice);
  }
  const together = { text: lines(...waiting.map(({ text }) => text)), silent: true };
  return [...(waiting.length > 1 ? [together] : waiting), ...refusals];
};

export const catchUp: Handler<'catch-up'> = async ({ id }, request) => {
  const found = await findSpec(request, id);
  if (!request.bot.jobs.store.get(found.project.dir, id)) {
    throw new Refusal(`That job of ${id} is over, so nothing was changed.`);
  }
  return queueJob(request, found, { catchUp: true });
};

/** Gives a notice if the job has to wait. One that starts says so itself. */
export async function queueJob(
  { bot, place, sentAt }: Request,
  { project, spec }: Found,
  more: Omit<JobRequest, 'place'> = {},
): Promise<Message | undefined> {
  const age = Date.now() - sentAt;
  if (age > LIMITS.orderAgeMs) {
    const again = more.input ? 'Send it again if it still holds.' : 'Should it still run?';
    const text = `🕰 You sent this order for ${spec.id} ${duration(age)} ago. ${again}`;
    throw new Refusal(text, more.input ? [] : [runButton(project, spec, 'Run it')]);
  }
  if (!(await bot.jobs.add(project, spec, { place, ...more }))) return undefined;
  const waitsFor = awaited(spec, await project.specs.list());
  const until =
    waitsFor.length > 0 &&
    `, until ${some(waitsFor, 5)} ${waitsFor.length > 1 ? 'are' : 'is'} done`;
  return {
    text: rich`🕓 Queued ${specName(spec)}${until}`,
    buttons: [[button(project, 'Cancel', { kind: 'stop', target: spec.id })]],
    about: { project: project.dir },
    silent: true,
  };
}

async function allApproved({ bot, project }: Request): Promise<Found[]> {
  const isQueued = (id: string) => bot.jobs.store.get(project.dir, id)?.state === 'queued';
  const specs = await project.specs.list();
  const approved = specs.filter(({ id, status }) => status === 'approved' && !isQueued(id));
  if (!approved.length) throw new Refusal('No approved spec is waiting to run. See /specs');
  return approved.map((spec) => ({ project, spec }));
}
