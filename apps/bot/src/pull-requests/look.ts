import type { Ci, Forge, OtherRemote } from '@citadel/forge';
import {
  conflictsBetween,
  fetchBranches,
  findArrival,
  jobBranch,
  othersCommits,
} from '@citadel/job';
import type { Pull } from '../job-queue/pull';
import { recordOf, type QueuedJob } from '../job-queue/store';
import type { Sighting } from './decide';

const logins = new WeakMap<Forge, string>();

/** Asks the forge about a job's pull request, and git where the forge cannot be sure. It changes nothing. */
export async function look(
  forge: Forge | OtherRemote,
  job: QueuedJob,
  pull: Pull,
  signal: AbortSignal,
): Promise<Sighting> {
  const { project: dir, order } = job;
  const { remote } = pull;
  const fetch = (...branches: string[]) => fetchBranches(dir, remote, branches, signal);
  const othersAt = async (head: string) =>
    order && head !== pull.pushed ? othersCommits(order, { remote, head }) : undefined;
  const conflictsAt = async (head: string, tip?: string) =>
    tip ? conflictsBetween(dir, head, tip) : [];

  if (forge.kind === 'other' || pull.number === undefined) {
    const [tip, found] = await fetch(recordOf(job).branch ?? '', pull.branch);
    const head = found ?? pull.head;
    const since = pull.searched;
    const commit = tip && tip !== since && (await findArrival(dir, { head, since, tip }));
    if (commit) return { state: 'merged', head, commit };
    if (!found) return { state: 'closed' };
    const [others, conflicts] = [await othersAt(head), await conflictsAt(head, tip)];
    const noForge = { draft: false, lags: false, ci: 'none' as const, failed: [], comments: [] };
    return { state: 'open', head, searched: tip ?? since, others, conflicts, ...noForge };
  }

  const now = await forge.pullRequest(pull.number);
  if (now.state === 'closed') return { state: 'closed' };
  if (now.state === 'merged') {
    if (now.base.startsWith(jobBranch(''))) return { state: 'merged', head: now.head };
    await fetch(now.base, pull.branch);
    return { state: 'merged', head: now.head, commit: now.mergeCommit };
  }
  // A forge lags behind a push, and may not know about a conflict.
  const isInDoubt = now.head !== pull.head || now.conflict !== 'none';
  const [tip, head = pull.head] = isInDoubt ? await fetch(now.base, pull.branch) : [];
  const [ci, comments] = await Promise.all([forge.ci(head), forge.comments(pull.number)]);
  const failed = ci.checks.filter(({ state }) => state === 'failed');
  const onBase: Ci[] = [];
  if (failed.length > 0 && pull.judged !== head) {
    const base = order?.base?.stack?.onto ?? order?.base?.commit;
    for (const commit of new Set([tip ?? (await fetch(now.base))[0], base])) {
      if (commit) onBase.push(await forge.ci(commit));
    }
  }
  const isNew = comments.some(({ id }) => !pull.shown.includes(id));
  const login = isNew ? await loginOf(forge) : undefined;
  return {
    state: 'open',
    head,
    draft: now.draft,
    lags: now.head !== head,
    searched: pull.searched,
    ci: ci.state,
    failed: failed.map((check) => ({ ...check, failsOnBase: failsOn(onBase, check.name) })),
    comments: comments.filter(({ author }) => author !== login),
    others: await othersAt(head),
    conflicts: await conflictsAt(head, tip),
  };
}

/** The base branch's latest word on a check counts: that of its tip, or else of the job's base. */
function failsOn(onBase: Ci[], name: string): boolean {
  const ended = onBase
    .flatMap(({ checks }) => checks)
    .find((check) => check.name === name && check.state !== 'pending');
  return ended?.state === 'failed';
}

/** A token that cannot say whose it is, as an app's cannot, hides nobody's comments. */
async function loginOf(forge: Forge): Promise<string | undefined> {
  const login = logins.get(forge) ?? (await forge.access().catch(() => undefined))?.login;
  if (login) logins.set(forge, login);
  return login;
}
