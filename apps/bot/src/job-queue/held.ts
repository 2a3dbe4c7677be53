import { foundationOf, standingOf, type SpecFacts } from '@citadel/spec-store';
import { heldNotice } from '../cards/plan-summary';
import type { Project } from '../projects/project';
import type { JobStore, QueuedJob } from './store';
import type { JobParts } from './task';

/** Says once, for each job that cannot go on, which spec beneath it waits for the owner. */
export function tellOfHeld(
  { db, outbox }: Pick<JobParts, 'db' | 'outbox'>,
  store: JobStore,
  project: Project,
  { known, jobs }: { known: readonly SpecFacts[]; jobs: readonly QueuedJob[] },
): void {
  const rows = new Map(jobs.map((job) => [job.specId, job]));
  const news = known.flatMap((facts) => {
    const job = rows.get(facts.spec.id);
    // The row of a job at work belongs to its task.
    if (job?.state !== 'queued' && job?.state !== 'passed') return [];
    const foundation = foundationOf(facts);
    const waits = foundation.state === 'held' && !standingOf(facts).outdatedWork;
    const toldOf = waits ? foundation.by.join() : undefined;
    return toldOf === job.toldOf ? [] : { facts, job: { ...job, toldOf } };
  });
  if (news.length === 0) return;

  const held = news.filter(({ job }) => job.toldOf !== undefined);
  db.transaction(() => {
    for (const { job } of news) store.save(job);
    const place = held[0]?.job.place;
    const facts = held.map((one) => one.facts);
    if (place) outbox.post(place, heldNotice(project, facts));
  });
}
