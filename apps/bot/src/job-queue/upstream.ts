import {
  commitsBehind,
  fetchBranches,
  isInRepository,
  othersCommits,
  recordArrival,
  upstreamOf,
  type JobOrder,
} from '@citadel/job';
import { messageOf, visible } from '@citadel/plain-text';
import type { SpecFacts } from '@citadel/spec-store';
import { arrivedCard } from '../cards/pull-cards';
import type { EarlierMerge } from '../cards/start-text';
import { Refusal } from '../refusal';
import { code, rich } from '../text/rich';
import { count } from '../text/units';
import { hasUnpulledMerge } from './after';
import { standsOnMerged } from './pull';
import type { Task } from './task';

/**
 * For a job's first start: notes the remote that its result can go to. Where work is delivered
 * there, or one of the `merges` that the job comes after is only there, it fetches the branch and
 * gives the remote.
 */
export async function fetchFirstBase(
  task: Task,
  branch: string | undefined,
  merges: EarlierMerge[],
): Promise<string | undefined> {
  const { project, stop } = task;
  if (!branch || !(await isInRepository(project.dir))) return undefined;
  const upstream = await upstreamOf(project.dir, branch);
  const remote = task.job.remote ?? upstream?.remote;
  task.save({ remote });
  const isOnlyThere = remote && (await hasUnpulledMerge(project.dir, branch, merges));
  if (project.settings.delivery === 'merge' && !isOnlyThere) {
    // In the background, since a job from the local branch must not wait for the network.
    if (upstream?.isTracked) {
      void commitsBehind(project.dir, branch, upstream, task.closing)
        .then((behind) => behind > 0 && tellOfLag(task, branch, upstream.remote, behind))
        .catch(() => undefined);
    }
    return undefined;
  }
  if (!remote) {
    throw new Refusal(
      '"delivery" is "pull-request", but there is no remote. Run: git remote add origin <url>',
    );
  }
  const [tip] = await fetchBranches(project.dir, remote, [branch], stop.signal);
  if (tip) return remote;
  throw new Refusal(
    `${remote} has no branch ${branch}. Push it, or name another: /run ${task.job.specId} on <branch>`,
  );
}

function tellOfLag({ parts, project, job }: Task, branch: string, remote: string, behind: number) {
  const text = rich`⚠️ ${code(job.specId)} starts from your ${code(visible(branch))}, which is ${count(behind, 'commit')} behind ${remote}. Pull before you merge, and it is checked with them.`;
  parts.outbox.post(job.place, { text, silent: true, about: { project: project.dir } });
}

/** For a job that goes on: the remote that it now builds on, and what others have pushed to it. */
export async function fetchNews(
  task: Task,
  order: JobOrder,
  facts: SpecFacts,
): Promise<{ remote?: string } & Pick<JobOrder, 'pushed'>> {
  const { project, store, job, stop } = task;
  const stored = () => store.get(project.dir, job.specId);
  const { pull, wish } = stored() ?? {};
  const isOpen = pull?.state === 'open';
  const remote = isOpen || wish || standsOnMerged(facts) ? job.remote : order.base?.remote;
  if (!remote || !order.base) return {};
  const branches = [order.base.branch, ...(pull ? [pull.branch] : [])];
  // With no network it builds on what was last fetched. A push looks again.
  const [, head] = await fetchBranches(project.dir, remote, branches, stop.signal).catch(() => []);
  const pushed =
    head && (await othersCommits(order, { remote, head })) ? { remote, head } : undefined;
  const now = stored()?.pull;
  if (pushed && now) store.follow(job, { pull: { ...now, hasOthersCommits: false } });
  return { remote, pushed };
}

/** Ends a job whose pull request has been merged. After a crash it is simply run again. */
export async function arrive(task: Task): Promise<void> {
  const { project, job } = task;
  const { order, pull } = job;
  if (!order || !pull) throw new Error('A job with no pull request cannot have been merged there.');
  const evidence = await recordArrival(order, { ...pull, commit: pull.mergeCommit });
  const reason = `Merged: ${pull.url}`;
  const spec = await task.release('done', reason);
  const isOpen = spec?.status === 'approved';
  if (isOpen) await task.moveSpec('done', { by: 'ceo', from: 'approved', reason });
  await task.conclude('none', arrivedCard(project, order.spec, pull, evidence));
}

/** Closes the pull request of work that is thrown away, and says what became of it. */
export async function closePull({
  parts,
  project,
  job: { pull },
}: Task): Promise<string | undefined> {
  if (pull?.state !== 'open') return undefined;
  try {
    const forge = await parts.forges.of(project, pull.remote);
    if (!forge || forge.kind === 'other' || pull.number === undefined) {
      return `The branch ${pull.branch} stays on ${pull.remote}.`;
    }
    await forge.closePullRequest(pull.number);
    return `Its pull request is closed: ${pull.url}`;
  } catch (error) {
    return `⚠️ Close ${pull.url} by hand. ${messageOf(error)}`;
  }
}
