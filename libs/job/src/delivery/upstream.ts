import { type Evidence, readEvidence, type UpstreamMerge } from '@citadel/spec-store';
import { combine, isAncestor, mergeOf } from '../git/commits';
import { changedEntries } from '../git/diff';
import { commitAt, openRepository, type Repository, treeOf } from '../git/repository';
import { inTurn } from '../in-turn';
import { branchOf, type JobOrder } from '../order/order';
import { EvidenceRecord } from '../record/evidence-record';
import { removeJob } from './remove';

// What becomes of a pushed result. All of this reads what `fetchBranches` has brought.

const MOST_PATHS = 50;

/** A commit that somebody else has pushed. Its words are theirs. */
export interface OthersCommit {
  commit: string;
  subject: string;
}

/** What others have pushed to a job's branch, now at `head`, and the result lacks. */
export async function othersCommits(
  order: JobOrder,
  { remote, head }: NonNullable<JobOrder['pushed']>,
): Promise<OthersCommit[] | undefined> {
  const refs = branchOf(order, await openRepository(order.projectDir));
  if (!order.base || (await refs.knownOnRemote(head)) === head) return undefined;
  return (await refs.additionsOnRemote({ ...order.base, remote }, head))?.commits ?? [];
}

/** The files in which a branch at `head` conflicts with its base at `tip`. */
export async function conflictsBetween(projectDir: string, head: string, tip: string) {
  return (await mergeOf(await openRepository(projectDir), [tip, head])).conflicts;
}

/**
 * The first commit of a base branch, after `since` and up to `tip`, that holds what the branch at
 * `head` changes. It finds a merge, a squash, a rebase and a patch alike.
 */
export async function findArrival(
  projectDir: string,
  { head, since, tip }: { head: string; since: string; tip: string },
): Promise<string | undefined> {
  const repository = await openRepository(projectDir);
  const { git } = repository;
  const from = await git.line(['merge-base', head, since]);
  const paths = (await changedEntries(git, from, head)).map(({ path }) => path);
  const narrowed = paths.length > MOST_PATHS ? [] : paths;
  const log = ['rev-list', '--first-parent', '--reverse', `${since}..${tip}`, '--', ...narrowed];
  for (const commit of (await git.line(log)).split('\n').filter(Boolean)) {
    if (await isAncestor(repository, head, commit)) return commit;
    const { tree, conflicts } = await combine(repository, { from, to: head, onto: commit });
    if (conflicts.length === 0 && tree === (await treeOf(repository, commit))) return commit;
  }
  return undefined;
}

/** How a pushed result reached its base branch. */
export interface Arrival extends Omit<UpstreamMerge, 'before'> {
  /** The last commit that it added there. Absent if it came as a part of another pull request. */
  commit?: string;
  /** Its branch's commit, and the result that was last pushed. */
  head: string;
  result: string;
}

/**
 * Records that a job's result was merged on a remote, and removes its work copy. Work that was never
 * pushed stays on the job's local branch. It is safe to repeat.
 */
export function recordArrival(order: JobOrder, arrival: Arrival): Promise<Evidence | undefined> {
  return inTurn(order.dir, async () => {
    const { remote, url, commit, head, result } = arrival;
    const evidence = await readEvidence(order.stateDir, order.spec.id);
    // Stored evidence is redacted already.
    const record = evidence && new EvidenceRecord(order.stateDir, evidence, (text) => text);
    if (record && !evidence.ending) {
      const repository = await openRepository(order.projectDir);
      const before = commit && (await commitBefore(repository, commit, head, order));
      const how =
        evidence.outcome === 'passed' || evidence.commit !== result ? 'merged' : 'merged-anyway';
      const at = new Date().toISOString();
      await record.end({ how, commit, upstream: { remote, url, before }, at });
    }
    await removeJob(order, { keepBranch: evidence?.commit !== result });
    return record?.current;
  });
}

/** A rebase or a fast-forward adds each of a branch's commits, which keep their time and subject. */
async function commitBefore(
  repository: Repository,
  last: string,
  head: string,
  { base }: JobOrder,
) {
  const areKnown = await Promise.all([last, head].map((one) => commitAt(repository, one)));
  if (!base || !areKnown.every(Boolean)) return undefined;
  const log = async (...range: string[]) => {
    const args = ['log', '-z', '--first-parent', '--no-show-signature', '--format=%H %at %s'];
    return (await repository.git.list([...args, ...range, '--'])).map((line) => ({
      commit: line.slice(0, last.length),
      mark: line.slice(last.length),
    }));
  };
  const start = base.stack?.onto ?? base.commit;
  const own = await log(head, `^${start}`);
  const earlier = await log(`--max-count=${own.length + 1}`, `${last}^`, `^${start}`);
  return earlier.find(({ mark }) => !own.some((one) => one.mark === mark))?.commit ?? start;
}
