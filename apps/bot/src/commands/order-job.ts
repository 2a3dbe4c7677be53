import { currentBranch, inspectRepository, upstreamOf } from '@citadel/job';
import { messageOf, some } from '@citadel/plain-text';
import { standingOf, waitsFor, type Spec, type SpecFacts } from '@citadel/spec-store';
import type { ToolReply } from '@citadel/worker-runner';
import { specName } from '../cards/spec-card';
import { runButton, showButton, stepButton } from '../cards/step-buttons';
import type { Place } from '../chat/chat';
import { decideRun, type NoRun } from '../decisions/run';
import type { JobQueue, JobRequest } from '../job-queue/queue';
import { recordOf } from '../job-queue/store';
import { LIMITS } from '../limits';
import { button } from '../outbox/message';
import type { Project } from '../projects/project';
import { isExpected, Refusal } from '../refusal';
import type { SpecOrder } from '../runs/settings';
import { lines, rich } from '../text/rich';
import { duration } from '../text/units';
import type { Found } from './find-spec';
import { busyText } from './kept-work';
import { refusal, type Reply, type Request, type Uses } from './request';

/** What an order may bring beside its specs. */
interface More extends Pick<JobRequest, 'input' | 'catchUp' | 'note' | 'stronger'> {
  asPlan?: boolean;
  /** The branch to start from, in place of the one that is checked out. */
  on?: string;
}

/** What came of ordering one spec's job. */
type Ordered = { facts: SpecFacts } & ({ outcome: 'started' | 'queued' } | NoRun);

/** The owner's order. A job that starts reports that by itself, so only one that waits gets a reply. */
export async function orderJob(
  jobs: JobQueue,
  request: Request,
  { project, spec }: Found,
  more: Pick<More, 'input' | 'catchUp' | 'stronger'> = {},
): Promise<Reply | undefined> {
  const facts = await jobs.factsOfEach(project, [spec]);
  const [reply] = await orderJobs(jobs, { ...request, project }, facts, more);
  return reply;
}

/** Orders several at once. One that is refused does not hold up the others. */
export async function orderJobs(
  jobs: JobQueue,
  { project, place, sentAt }: Pick<Request, 'project' | 'place' | 'sentAt'>,
  chosen: SpecFacts[],
  more: More = {},
): Promise<Reply[]> {
  const age = Date.now() - sentAt;
  if (age > LIMITS.orderAgeMs && chosen.length > 0) {
    if (more.asPlan) {
      const again = button(project, 'Run all', { kind: 'run', ids: 'all', on: more.on }, 'primary');
      return [refusal(`🕰 You sent this order ${duration(age)} ago. Should it still run?`, again)];
    }
    return chosen.map(({ spec }) => {
      const sent = `🕰 You sent this order for ${spec.id} ${duration(age)} ago.`;
      return (more.input ?? more.on)
        ? refusal(`${sent} Send it again if it still holds.`)
        : refusal(`${sent} Should it still run?`, runButton(project, spec, 'Run it'));
    });
  }
  const all = await order(jobs, project, place, chosen, more);
  const queued = all.filter(({ outcome }) => outcome === 'queued').map(({ facts }) => facts);
  const refusals = all.flatMap((one) => {
    if (!isRefused(one)) return [];
    const { spec } = one.facts;
    const show = one.outcome === 'not-approved' ? [showButton(project, spec.id)] : [];
    return refusal(whyNot(spec, one), ...show);
  });
  return [...(queued.length > 0 ? [queuedReply(project, queued)] : []), ...refusals];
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
    const facts = await jobs.factsOfEach(project, [spec]);
    const [result] = await order(jobs, project, place, facts, { note });
    if (result && isRefused(result)) return { text: whyNot(spec, result), isError: true };
    return { text: `Queued a job for ${spec.id}. The owner gets its result; do not wait for it.` };
  } catch (error) {
    if (!isExpected(error)) log.error(error);
    return { text: messageOf(error), isError: true };
  }
}

const isRefused = (one: Ordered): one is Ordered & NoRun =>
  one.outcome !== 'started' && one.outcome !== 'queued';

async function order(
  jobs: JobQueue,
  project: Project,
  place: Place,
  chosen: SpecFacts[],
  { asPlan, on, stronger, ...request }: More,
): Promise<Ordered[]> {
  const checkedOut = await currentBranch(project.dir);
  const inspection = checkedOut ? undefined : await inspectRepository(project.dir);
  const wanted = on ?? checkedOut;
  const goesUpstream = wanted && project.settings.delivery === 'pull-request';
  const upstream = goesUpstream ? await upstreamOf(project.dir, wanted) : undefined;
  // A branch that is checked out may track one of another name.
  const base = on ? withoutRemote(on, upstream?.remote) : (upstream?.branch ?? checkedOut);
  const hasNews = !!request.input || request.catchUp;
  const decided = chosen.map((known) => {
    // Git has taken a moment, in which the job may have moved.
    const job = jobs.store.get(project.dir, known.spec.id);
    const facts = { ...known, job: job && recordOf(job) };
    return { facts, ...decideRun(facts, { hasNews, on: on && base }) };
  });
  const orders = decided.flatMap(({ facts, outcome }): JobRequest | [] => {
    if (outcome !== 'run') return [];
    // A job belongs to the branch that it was first ordered on, whatever is checked out later.
    const branch = facts.job?.branch ?? base;
    const remote = facts.job?.remote ?? upstream?.remote;
    if (!branch && inspection?.kind === 'refused') throw new Refusal(inspection.reason);
    const onlyMoves = !hasNews && standingOf(facts).stage === 'base-changed';
    // A stronger model holds for one order, so one that names none clears it.
    return {
      ...request,
      facts,
      place,
      branch,
      remote,
      stronger,
      move: onlyMoves ? 'ordered' : undefined,
    };
  });
  await jobs.order(project, orders, { asPlan });
  return decided.map((one) => {
    if (one.outcome !== 'run') return one;
    const isQueued = jobs.store.get(project.dir, one.facts.spec.id)?.state === 'queued';
    return { facts: one.facts, outcome: isQueued ? 'queued' : 'started' };
  });
}

/** People name a remote's branch as `origin/next` too. */
const withoutRemote = (branch: string, remote?: string) =>
  remote && branch.startsWith(`${remote}/`) ? branch.slice(remote.length + 1) : branch;

function queuedReply(project: Project, queued: SpecFacts[]): Reply {
  const rows = queued.map(({ spec, specs }) => {
    const open = waitsFor(spec, specs);
    return rich`🕓 Queued ${specName(spec)}${open.length > 0 && `, after ${some(open, 5)}`}`;
  });
  const [only, another] = queued;
  return {
    text: lines(...rows),
    buttons: only && !another ? [[stepButton(project, 'stop', only, 'Cancel')]] : [],
    about: { project: project.dir, job: another ? undefined : only?.spec.id },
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
    case 'other-branch':
      return `The work on ${id} is for the branch ${why.branch}. To start anew elsewhere, first: /discard ${id}`;
    case 'cycle':
      return `${id} waits for itself, through a cycle in "after". Revise it.`;
  }
}
