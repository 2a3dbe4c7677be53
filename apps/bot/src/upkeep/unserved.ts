import type { Database } from '../home/database';
import { StoredValue } from '../home/stored-value';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { count } from '../text/units';

const UNFINISHED = `
  SELECT project, sum(is_run) AS runs, sum(NOT is_run) AS jobs FROM (
    SELECT project, 1 AS is_run FROM runs WHERE state IN ('queued', 'running', 'answered')
    UNION ALL SELECT project, 0 FROM jobs
  ) GROUP BY project`;

/** Says once what work was left in projects that this start does not serve. */
export function tellOfUnserved(db: Database, outbox: Outbox, projects: readonly Project[]): void {
  const texts = db
    .all<{ project: string; runs: number; jobs: number }>(UNFINISHED)
    .filter(({ project }) => !projects.some(({ dir }) => dir === project))
    .map(({ project, runs, jobs }) => {
      const left = [runs && count(runs, 'message'), jobs && count(jobs, 'job')].filter(Boolean);
      return `⏸ Citadel is not serving ${project} now. Waiting until it does: ${left.join(' and ')}.`;
    });
  const told = new StoredValue<string[]>(db, 'unserved');
  const before = told.get() ?? [];
  if (texts.join() === before.join()) return;
  db.transaction(() => {
    for (const text of texts) if (!before.includes(text)) outbox.tell({ text });
    told.set(texts);
  });
}
