import { byApproval, hasResult, type Spec } from '@citadel/spec-store';
import { showButton } from '../cards/step-buttons';
import type { Busy, NoKeptWork } from '../decisions/kept-work';
import type { JobQueue } from '../job-queue/queue';
import type { Seen } from '../outbox/intent';
import type { Project } from '../projects/project';
import type { Found } from './find-spec';
import { refusal, type Reply } from './request';

const MOST_RESULTS = 5;

/** The first few specs whose job has a result, to offer as buttons. */
export function resultsAmong(jobs: JobQueue, project: Project, specs: readonly Spec[]): Spec[] {
  const ended = jobs.store.list(project.dir).filter(hasResult);
  return specs.filter(({ id }) => ended.some(({ specId }) => specId === id)).slice(0, MOST_RESULTS);
}

/** The facts of the results that a card has shown or, with no card, of all jobs. */
export async function factsOfResults(jobs: JobQueue, project: Project, shown?: Seen[]) {
  const seen = shown && new Map(shown.map((one) => [one.id, one.seen]));
  const ids = new Set(seen?.keys() ?? jobs.store.list(project.dir).map(({ specId }) => specId));
  const specs = (await project.specs.list()).filter(({ id }) => ids.has(id));
  return { all: await jobs.factsOfEach(project, specs.toSorted(byApproval)), seen };
}

export function busyText(id: string, { state }: Busy): string {
  if (state === 'reverting')
    return `${id} is being undone by a pull request. Merge that, or close it on the forge: /pr ${id}`;
  const mend = state === 'queued' || state === 'running' ? ` To end it: /stop ${id}` : '';
  return `The job of ${id} is already ${state}.${mend}`;
}

export function noKeptWorkReply({ project, spec: { id } }: Found, why: NoKeptWork): Reply {
  if (why.outcome === 'busy') return refusal(busyText(id, why));
  const show = showButton(project, id);
  if (why.outcome === 'work-changed') {
    return refusal(`The work on ${id} has changed since that card. Look at it first.`, show);
  }
  const what = why.ended
    ? `The work on ${id} was already ${why.ended.replace('-', ' ')}`
    : `${id} has no work waiting`;
  return refusal(`${what}, so nothing was changed.`, show);
}

/** For a spec that is closed while a job's work on it is kept. */
export function keptNote(jobs: JobQueue, { project, spec }: Found): string | undefined {
  const kept = jobs.store.get(project.dir, spec.id)?.order;
  return kept && `Its earlier work is kept until you send /discard ${spec.id}`;
}
