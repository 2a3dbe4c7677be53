import { currentBranch, inspectRepository } from '@citadel/job';
import { messageOf, some } from '@citadel/plain-text';
import { waitsFor, type Spec } from '@citadel/spec-store';
import type { ToolReply } from '@citadel/worker-runner';
import { specName } from '../cards/spec-card';
import { runButton, showButton, stepButton } from '../cards/step-buttons';
import type { Place } from '../chat/chat';
import { decideRun, type NoRun } from '../decisions/run';
import type { JobQueue, JobRequest } from '../job-queue/queue';
import { LIMITS } from '../limits';
import type { Project } from '../projects/project';
import { isExpected, Refusal } from '../refusal';
import type { SpecOrder } from '../runs/settings';
import { rich } from '../text/rich';
import { duration } from '../text/units';
import type { Found } from './find-spec';
import { busyText } from './kept-work';
import { refusal, type Reply, type Request, type Uses } from './request';

/** The owner's order. A job that starts reports that by itself, so only one that waits gets a reply. */
export async function orderJob(
  jobs: JobQueue,
  { place, sentAt }: Request,
  found: Found,
  more: Pick<JobRequest, 'input' | 'catchUp'> = {},
): Promise<Reply | undefined> {
  const { project, spec } = found;
  const age = Date.now() - sentAt;
  if (age > LIMITS.orderAgeMs) {
    const sent = `🕰 You sent this order for ${spec.id} ${duration(age)} ago.`;
    return more.input
      ? refusal(`${sent} Send it again if it still holds.`)
      : refusal(`${sent} Should it still run?`, runButton(project, spec, 'Run it'));
  }
  const result = await order(jobs, found, { place, ...more });
  if (result === 'started') return undefined;
  if (result === 'queued') return queuedReply(found);
  const show = result.outcome === 'not-approved' ? [showButton(project, spec.id)] : [];
  return refusal(whyNot(spec, result), ...show);
}

/** A worker's order, through its `run_spec` tool. */
export async function orderJobForWorker(
  { jobs, log }: Uses<'jobs' | 'log'>,
  project: Project,
  place: Place,
  { id, note }: SpecOrder,
): Promise<ToolReply> {
  try {
    const spec = await project.findSpec(id);
    if (!spec) return { text: `There is no spec ${id}.`, isError: true };
    const result = await order(jobs, { project, spec }, { place, note });
    if (typeof result === 'object') return { text: whyNot(spec, result), isError: true };
    return { text: `Queued a job for ${spec.id}. The owner gets its result; do not wait for it.` };
  } catch (error) {
    if (!isExpected(error)) log.error(error);
    return { text: messageOf(error), isError: true };
  }
}

async function order(jobs: JobQueue, { project, spec }: Found, request: JobRequest) {
  const checkedOut = await currentBranch(project.dir);
  const inspection = checkedOut ? undefined : await inspectRepository(project.dir);
  const [facts = { spec, specs: [] }] = await jobs.factsOfEach(project, [spec]);
  const decision = decideRun(facts, { hasNews: !!request.input || request.catchUp });
  if (decision.outcome !== 'run') return decision;
  // A job belongs to the branch that it was first ordered on, whatever is checked out later.
  const branch = facts.job?.branch ?? checkedOut;
  if (!branch && inspection?.kind === 'refused') throw new Refusal(inspection.reason);
  return jobs.order(project, spec, { ...request, branch });
}

async function queuedReply({ project, spec }: Found): Promise<Reply> {
  const open = waitsFor(spec, await project.specs.list());
  const until =
    open.length > 0 && `, until ${some(open, 5)} ${open.length > 1 ? 'are' : 'is'} done`;
  return {
    text: rich`🕓 Queued ${specName(spec)}${until}`,
    buttons: [[stepButton(project, 'stop', { spec }, 'Cancel')]],
    about: { project: project.dir },
    silent: true,
  };
}

function whyNot({ id, status }: Spec, why: NoRun): string {
  switch (why.outcome) {
    case 'busy':
      return busyText(id, why);
    case 'awaits-merge':
      return `${id} has passed and waits for you: /merge ${id}`;
    case 'not-approved':
      return `${id} is ${status}. Only an approved spec can run.`;
    case 'cycle':
      return `${id} waits for itself, through a cycle in "after". Revise it.`;
  }
}
