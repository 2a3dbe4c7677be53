import { discardJob, isDecided, type JobOrder } from '@citadel/job';
import { isReadyToMerge, type Evidence, type SpecFacts } from '@citadel/spec-store';
import type { RunFailure } from '@citadel/worker-runner';
import { pictureMessages } from '../cards/pictures';
import { resultCard } from '../cards/result-card';
import type { Message } from '../outbox/message';
import { parkedWith } from './asking';
import { factsOf } from './facts';
import { STATES } from './states';
import { recordOf } from './store';
import type { Task } from './task';

/** Ends an attempt with its card, or with the `answer` that leaves the last card standing. */
export async function present(
  task: Task,
  order: JobOrder,
  evidence: Evidence,
  { failure, answer }: { failure?: RunFailure; answer?: Message } = {},
) {
  const { project, job } = task;
  // The owner may have written after the job last looked, and no card may pass over that.
  const mustGoOn = () =>
    (isDecided(evidence.outcome) || answer !== undefined) && task.messages.waiting.length > 0;
  if (evidence.outcome === 'passed' && !order.base && !mustGoOn())
    return finishOutsideGit(task, order, evidence);
  const state = evidence.outcome === 'passed' ? 'passed' : 'kept';
  const isParked = state === 'kept' && job.ask?.phase === 'parked';
  const note = isParked ? 'The job waits for an answer.' : (evidence.reason ?? evidence.outcome);
  if (state === 'kept') await task.release('approved', note);

  // The card is about the text that the job worked on, which it held in this status.
  const spec = { ...order.spec, status: STATES[state].spec ?? order.spec.status };
  const { specs, others } = await factsOf(task.store, project, spec).catch(
    (): Pick<SpecFacts, 'specs' | 'others'> => ({ specs: [] }),
  );
  const { pull } = task.store.get(project.dir, job.specId) ?? job;
  const record = recordOf({ ...job, pull, state, obstacle: undefined });
  // The news of its push rings in its place.
  const silent =
    pull?.state === 'open' && pull.result !== evidence.commit && isReadyToMerge(evidence);
  const facts = { spec, specs, others, evidence, job: record };
  const card = { ...resultCard(project, facts, failure), silent };
  // An attempt that was cut short may not have acted on the owner's request, so Resume repeats it.
  const wasServed = !['interrupted', 'stopped'].includes(evidence.outcome) && !failure;
  const change = {
    ask: parkedWith(task, evidence),
    atWork: undefined,
    reading: undefined,
    move: undefined,
    obstacle: answer === undefined ? undefined : job.lastObstacle,
    lastObstacle: undefined,
    ciFailure: wasServed ? undefined : job.ciFailure,
    catchUp: wasServed ? undefined : job.catchUp,
    input: wasServed || evidence.outcome === 'stopped' ? undefined : job.input,
  };
  // A spec that has moved has lost its cards' buttons. That of passed work stays executing.
  const lostButtons = state === 'kept' ? (card.buttons ?? []) : [];
  const said = answer && [{ ...answer, buttons: [...(answer.buttons ?? []), ...lostButtons] }];
  // The card of a parked job's question says all that there is to say.
  const report = said ?? (isParked ? [] : [...(await pictureMessages(project, evidence)), card]);
  if (mustGoOn()) await task.conclude('queued', said ?? [], change);
  else await task.concludeWith([{ task, next: state, report, change, leavesCards: !!said }]);
}

/** The work is in the project folder already, so there is nothing to merge. */
async function finishOutsideGit(task: Task, order: JobOrder, evidence: Evidence): Promise<void> {
  await task.release('done', evidence.checks.length ? undefined : 'Nothing was checked.');
  const spec = { ...order.spec, status: 'done' } as const;
  await task.conclude('none', resultCard(task.project, { spec, specs: [], evidence }));
  await discardJob(order).catch((error: unknown) => task.parts.log.error(error));
}
