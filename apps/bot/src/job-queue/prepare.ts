import { join } from 'node:path';
import { inspectRepository, newJobName, type JobOrder } from '@citadel/job';
import { CONFIG_ENTRIES } from '@citadel/registry';
import { foundationOf, specDigest, type Evidence, type Spec } from '@citadel/spec-store';
import type { EarlierMerge, Start } from '../cards/start-text';
import { Refusal } from '../refusal';
import { earlierMerges, mergedElsewhere, stackFor } from './after';
import { factsOf } from './facts';
import type { QueuedJob } from './store';
import { standsOnMerged } from './pull';
import type { Task } from './task';
import { fetchFirstBase, fetchNews } from './upstream';

/** What a job does when its turn has come. */
export type Prepared =
  /** It is back in the queue, since the work beneath it is not there after all. */
  | { does: 'wait' }
  /** It was to be moved over, and the work beneath it has turned out unchanged. */
  | { does: 'nothing'; order: JobOrder; evidence: Evidence }
  | ({
      does: 'work';
      order: JobOrder;
      evidence?: Evidence;
      start: Start;
      lacking: EarlierMerge[];
    } & Pick<JobOrder, 'catchUp' | 'moveTo' | 'pushed'>);

/** Finds the folder and the base for a job, and claims its spec if there is work to do. */
export async function prepare(task: Task): Promise<Prepared> {
  const { project, job } = task;
  const facts = await factsOf(task.store, project, await task.spec());
  const { spec, evidence, others } = facts;
  const foundation = foundationOf(facts);
  if (foundation.state !== 'firm') {
    task.requeue();
    return { does: 'wait' };
  }
  const { on } = foundation;
  const isCurrent = foundation.isCurrent && !job.obstacle && !standsOnMerged(facts);
  if (job.move && job.order && isCurrent && evidence?.outcome === 'passed') {
    return { does: 'nothing', order: job.order, evidence };
  }

  const merges = job.order ? [] : await earlierMerges(project, spec);
  // Version 0.1.0 stored no branch with a queued job.
  const branch = job.branch ?? others?.get(on[0] ?? '')?.job?.branch ?? merges.at(-1)?.branch;
  const { folder, start } = await folderFor(task, branch, merges);
  // The new text may need what the branch has gained since, as by a new `after`.
  const isRevised = !!job.order?.base && specDigest(job.order.spec) !== specDigest(spec);
  const { remote = folder.base?.remote, pushed } = job.order
    ? await fetchNews(task, job.order, facts)
    : {};
  const catchUp = isRevised || !!pushed || job.catchUp;
  const needsBase = job.order
    ? !isCurrent || (catchUp && (on.length > 0 || !!remote))
    : on.length > 0;
  const base =
    folder.base && needsBase ? await stackFor(task, { ...folder.base, remote }, on) : folder.base;
  if (folder.base && !base) return { does: 'wait' };

  const order = orderFor(task, await task.claim(), { ...folder, base });
  const moveTo = job.order && needsBase ? base : undefined;
  const lacking = await mergedElsewhere(order, merges);
  return {
    does: 'work',
    order,
    evidence,
    catchUp,
    moveTo,
    pushed,
    start: moveTo ? 'moved' : start,
    lacking,
  };
}

/** A job reads its config from the owner's folder, so uncommitted edits to that are not left out. */
const CITADELS_FILES = [
  ...CONFIG_ENTRIES,
  'schemas/project_roles.schema.json',
  'schemas/workers_registry.schema.json',
].map((name) => `config/${name}`);

type JobFolder = Pick<JobOrder, 'dir' | 'base'>;

async function folderFor(
  task: Task,
  branch: string | undefined,
  merges: EarlierMerge[],
): Promise<{ folder: JobFolder; start: Start }> {
  const { parts, project, job } = task;
  if (job.order) return { folder: { dir: job.order.dir, base: job.order.base }, start: 'again' };
  const remote = await fetchFirstBase(task, branch, merges);
  const repository = await inspectRepository(project.dir, branch, {
    except: CITADELS_FILES,
    remote,
  });
  if (repository.kind === 'refused') throw new Refusal(repository.reason);
  const dir = join(parts.home.work, newJobName(job.specId));
  if (repository.kind === 'not-git') return { folder: { dir }, start: 'clean' };
  return {
    folder: { dir, base: repository.base },
    start: repository.uncommitted ? 'without-edits' : 'clean',
  };
}

function orderFor({ parts, project, job }: Task, spec: Spec, folder: JobFolder): JobOrder {
  const { checks, setup, preview, checkTimeoutMinutes } = project.settings;
  const worker = (id: string, stronger?: QueuedJob['stronger']) => {
    const own = project.worker(id);
    // A stronger model is one of Claude's, and the agent may have changed since it was ordered.
    const chosen = stronger?.model && own.agent !== 'claude' ? own : { ...own, ...stronger };
    return { id, settings: parts.workers.settings(project, chosen, { inWorkCopy: !!folder.base }) };
  };
  return {
    ...folder,
    projectDir: project.dir,
    stateDir: project.stateDir,
    cacheDir: join(parts.home.cache, project.slug),
    spec,
    note: job.note,
    developer: worker('developer', job.stronger),
    reviewer: worker('reviewer'),
    checks: checks && [...checks],
    setup: setup && [...setup],
    preview,
    checkTimeoutMs: checkTimeoutMinutes * 60_000,
  };
}
