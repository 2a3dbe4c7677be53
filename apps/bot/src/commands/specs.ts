import { standingOf, type Spec, type SpecStatus } from '@citadel/spec-store';
import { heading } from '../cards/heading';
import { specLine, specName, specTitle } from '../cards/spec-card';
import { STAGE_ICONS } from '../cards/stage-icons';
import type { JobQueue } from '../job-queue/queue';
import { button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { lines, rich } from '../text/rich';
import type { Handler } from './request';

const PAGE = 8;
/** What waits for the owner comes first. */
const RANK: Record<SpecStatus, number> = {
  draft: 1,
  approved: 2,
  executing: 3,
  done: 4,
  rejected: 5,
};
/** A spec with a job ranks by what the job needs. */
const JOB_RANK = { answer: -2, merge: -1, resume: 0, approve: RANK.draft, nothing: RANK.executing };

export const specs: Handler<'specs', 'jobs'> = (_, request, { jobs }) =>
  list(jobs, request.project, 0, `specs:${request.id}`);

export const page: Handler<'page', 'jobs'> = ({ page, slot }, { project }, { jobs }) =>
  list(jobs, project, page, slot);

async function list(
  jobs: JobQueue,
  project: Project,
  wanted: number,
  slot: string,
): Promise<Message> {
  const all = await project.specs.list();
  const ids = new Set(jobs.store.list(project.dir).map(({ specId }) => specId));
  const withJobs = await jobs.factsOfEach(
    project,
    all.filter(({ id }) => ids.has(id)),
  );
  const standings = new Map(withJobs.map((facts) => [facts.spec, standingOf(facts)]));
  const jobOf = (spec: Spec) =>
    standings.get(spec)?.outdatedWork ? undefined : standings.get(spec);
  const rankOf = (spec: Spec) => {
    const job = jobOf(spec);
    return job ? JOB_RANK[job.needs ?? 'nothing'] : RANK[spec.status];
  };
  const sorted = all
    .map((spec) => ({ spec, rank: rankOf(spec) }))
    .reverse()
    .sort((a, b) => a.rank - b.rank);
  if (!sorted.length) return { text: 'No specs yet. Ask for one with /c and your idea.' };

  const pages = Math.ceil(sorted.length / PAGE);
  const page = Math.min(wanted, pages - 1);
  const shown = sorted.slice(page * PAGE, (page + 1) * PAGE).map(({ spec }) => spec);
  const turn = (label: string, to: number) =>
    to >= 0 && to < pages ? [button(project, label, { kind: 'page', page: to, slot })] : [];
  return {
    slot,
    text: lines(
      heading(project, 'Specs', sorted.length, pages > 1 && `page ${page + 1} of ${pages}`),
      ...shown.map((spec) => {
        const job = jobOf(spec);
        return job
          ? rich`${STAGE_ICONS[job.stage]} ${specName(spec)} · ${job.title}`
          : specLine(spec);
      }),
    ),
    buttons: [
      ...shown.map((spec) => [button(project, specTitle(spec, 40), { kind: 'spec', id: spec.id })]),
      [...turn('‹ Previous', page - 1), ...turn('Next ›', page + 1)],
    ],
  };
}
