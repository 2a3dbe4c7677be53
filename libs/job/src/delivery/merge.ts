import {
  type CheckEvidence,
  type Evidence,
  type OwnerCommit,
  readEvidence,
  wasMerged,
} from '@citadel/spec-store';
import { JobError, stopOrFailure } from '../error';
import { openRepository, type Repository, treeOf } from '../git/repository';
import { inTurn } from '../in-turn';
import { type CheckHost, type WithDefaults, withDefaults } from '../order/host';
import { branchOf, type JobOrder } from '../order/order';
import { commitMessage, withOwnerCommits } from '../record/describe';
import { EvidenceRecord } from '../record/evidence-record';
import { newProgress, readProgress } from '../record/progress';
import {
  type Added,
  addCommits,
  type Made,
  type NewCommit,
  type Obstacle,
  recover,
} from './add-commit';
import { blocksAny, checkCombination, type Combined, findFault } from './combination';
import { deliverable, type MergeRequest, type Withheld } from './deliverable';
import { removeJob } from './remove';

/** What came of a merge. Only `merged` has changed the branch. */
export type MergeResult =
  | { outcome: 'merged' | 'already-merged'; evidence: Evidence }
  /** On the result combined with a base that has moved, other results, or commits of the owner's. */
  | { outcome: 'checks-failed'; checks: CheckEvidence[] }
  /** It stands on results of these specs that are not merged, or not as it was built on them. */
  | { outcome: 'base-not-merged'; specIds: string[] }
  /** The checks failed with the result of another spec. Without that one, it may land. */
  | { outcome: 'held-back'; by: string }
  | { outcome: 'stopped' }
  | Withheld
  | Obstacle;

/** A job, and the owner's word to merge its result. */
export interface JobToMerge extends MergeRequest {
  order: JobOrder;
}

/** A result that has passed the gate, as a commit for its branch. */
interface Candidate extends NewCommit, Combined {
  job: JobToMerge;
  branch: string;
  ownerCommits: OwnerCommit[];
  /** Whether the job's own checks were of just what results if it goes onto this tree. */
  isChecked: (onto: string) => boolean;
}

/** What the merges of one call share. `results` gains each job as it is decided. */
interface Merging {
  repository: Repository;
  host: WithDefaults<CheckHost>;
  results: Map<JobToMerge, MergeResult>;
}

/**
 * Lands a job's result on its base branch as one commit, with what the owner has committed to the
 * job's branch, and removes its work copy. Never throws. After a crash, the same call completes it.
 */
export async function mergeJob(
  order: JobOrder,
  request: MergeRequest,
  host: CheckHost,
): Promise<MergeResult> {
  const [result] = await mergeJobs([{ ...request, order }], host);
  return result as MergeResult;
}

/**
 * As `mergeJob`, for jobs of one project, lowest first, and with a result for each. One that does
 * not fit is left out with all that stands on it. The others are checked together once, and land
 * in one step of their branch. If that check fails, none does, and the one at fault is found.
 */
export async function mergeJobs(
  jobs: readonly JobToMerge[],
  givenHost: CheckHost,
): Promise<MergeResult[]> {
  const [first] = jobs;
  if (!first) return [];
  const host = withDefaults(givenHost, first.order);
  const results = new Map<JobToMerge, MergeResult>();
  const all = async () =>
    mergeAll(jobs, { repository: await openRepository(first.order.projectDir), host, results });
  // Every call takes its turns in the same order, so that no two wait for each other.
  const dirs = [...new Set(jobs.map(({ order }) => order.dir))].sort();
  const inTheirTurns = dirs.reduce((inner, dir) => () => inTurn(dir, inner), all);
  await inTheirTurns().catch((error: unknown) => {
    const ending = stopOrFailure(error, host);
    for (const job of jobs) if (!results.has(job)) results.set(job, ending);
  });
  return jobs.map((job) => results.get(job) as MergeResult);
}

async function mergeAll(jobs: readonly JobToMerge[], merging: Merging): Promise<void> {
  const candidates: Candidate[] = [];
  for (const job of jobs) {
    const found = await candidateFor(job, merging).catch((error: unknown) =>
      stopOrFailure(error, merging.host),
    );
    if ('outcome' in found) merging.results.set(job, found);
    else candidates.push(found);
  }
  for (const branch of new Set(candidates.map((one) => one.branch))) {
    const forIt = candidates.filter((one) => one.branch === branch);
    await land(branch, forIt, merging);
  }
}

async function candidateFor(job: JobToMerge, merging: Merging): Promise<Candidate | MergeResult> {
  const { repository, host } = merging;
  const { order } = job;
  const evidence = await readEvidence(order.stateDir, order.spec.id);
  if (!evidence?.commit || evidence.commit !== job.commit) return { outcome: 'stale' };
  const record = new EvidenceRecord(order.stateDir, evidence, host.redact);
  if (await isMerged(order, repository, record)) {
    return cleanUp({ order, record }, 'already-merged', merging);
  }
  if (evidence.base?.remote) {
    const message = `It is built on ${evidence.base.remote}/${evidence.base.branch}, so it is delivered there: push it.`;
    throw new JobError('remote-base', message);
  }
  const progress = (await readProgress(order)) ?? newProgress(order);
  const { conflicts } = progress;
  const change = await deliverable({ order, record, conflicts }, repository, job, host.redact);
  if (change.outcome !== 'deliverable') return change;

  const { branch, from, to, uncheckedCommits } = change;
  const ownerCommits = withOwnerCommits(evidence, uncheckedCommits);
  const baseTree = to === job.commit && (await treeOf(repository, from));
  const isChecked = (onto: string) => onto === baseTree;

  function describe(onto: string) {
    const waived = job.anyway && (record.current.outcome !== 'passed' || !isChecked(onto));
    const trailers = waived ? ['Merged-anyway: checks waived'] : [];
    if (job.closes) trailers.push(`Closes: ${job.closes}`);
    const message = commitMessage(order.spec, { ...record.current, ownerCommits }, ...trailers);
    return { how: waived ? 'merged-anyway' : 'merged', message: host.redact(message) } as const;
  }

  const commit = { record, from, to, describe, begun: evidence.landing };
  return { ...commit, job, order, progress, branch, ownerCommits, isChecked };
}

/** Lands those of the candidates that fit. */
async function land(branch: string, candidates: Candidate[], merging: Merging): Promise<void> {
  const { repository, host, results } = merging;
  const changes = await withTheirBases(candidates, results);
  if (changes.length === 0) return;
  const vet = (made: Made<Candidate>[], onto: string) => findFailure(made, onto, merging);
  const result = await addCommits(repository, { branch, changes, vet }, host.signal);
  const without = (one: Candidate) => changes.filter((other) => other !== one);

  if (result.outcome === 'refused') {
    const { change, obstacle } = result;
    for (const { job } of change ? [change] : changes) results.set(job, obstacle);
    if (change) await land(branch, without(change), merging);
  } else if (result.outcome === 'checks-failed') {
    const { fault, checks } = result;
    results.set(fault.job, { outcome: 'checks-failed', checks });
    for (const { job } of await withTheirBases(without(fault), results)) {
      results.set(job, { outcome: 'held-back', by: fault.order.spec.id });
    }
  } else {
    // All are on record before any job's folder goes, which takes far longer.
    for (const [at, { record, ownerCommits }] of changes.entries()) {
      await recordMerge(record, result.added[at] as Added, ownerCommits);
    }
    for (const [at, one] of changes.entries()) {
      const outcome = result.added[at]?.commit ? 'merged' : 'already-merged';
      results.set(one.job, await cleanUp(one, outcome, merging));
    }
  }
}

/** The candidates that stand only on merged results and on each other. The others get a result. */
async function withTheirBases(candidates: Candidate[], results: Merging['results']) {
  const taken = new Map<string, Candidate>();
  for (const candidate of candidates) {
    const { order, record, job } = candidate;
    const specIds: string[] = [];
    for (const { specId, commit } of record.current.base?.stack?.results ?? []) {
      if (taken.get(specId)?.job.commit === commit) continue;
      const beneath = await readEvidence(order.stateDir, specId);
      if (!wasMerged(beneath) || beneath?.commit !== commit) specIds.push(specId);
    }
    if (specIds.length > 0) results.set(job, { outcome: 'base-not-merged', specIds });
    else taken.set(order.spec.id, candidate);
  }
  return [...taken.values()];
}

/** Checks the commits together, and if that fails, finds the first with which it does. */
async function findFailure(made: Made<Candidate>[], onto: string, { repository, host }: Merging) {
  async function checkFirst(count: number): Promise<CheckEvidence[]> {
    const some = made.slice(0, count);
    const [first, ...others] = some.map(({ change }) => change);
    const last = some.at(-1);
    if (!first || !last || some.every(({ change }) => change.job.anyway)) return [];
    if (count === 1 && first.isChecked(last.onto)) return [];
    return checkCombination(repository, [first, ...others], { commit: last.commit, onto }, host);
  }

  const together = await checkFirst(made.length);
  if (!blocksAny(together)) {
    const combination = together.length > 0 ? { onto, checks: together } : undefined;
    for (const { change } of made) change.record.note({ combination });
    return undefined;
  }
  const { at, checks } = await findFault(made.length, together, checkFirst);
  const { change: fault } = made[at] as Made<Candidate>;
  await fault.record.save({ combination: { onto: made[at - 1]?.commit ?? onto, checks } });
  return { outcome: 'checks-failed', fault, checks } as const;
}

async function cleanUp(
  { order, record }: Pick<Candidate, 'order' | 'record'>,
  outcome: 'merged' | 'already-merged',
  { repository, host }: Merging,
): Promise<MergeResult> {
  // The merge stands, whatever becomes of the job's folder.
  await removeJob(order, { repository }).catch(host.onError);
  return { outcome, evidence: record.redacted };
}

/** Whether the result is merged. If a crash kept that from the evidence, it is recorded now. */
export async function isMerged(
  order: JobOrder,
  repository: Repository,
  record: EvidenceRecord,
): Promise<boolean> {
  const { base, ending } = record.current;
  const added = !ending && (await recover(repository, record));
  if (added && base) {
    const additions = await branchOf(order, repository).additions(base);
    await recordMerge(record, added, withOwnerCommits(record.current, additions?.commits ?? []));
  }
  return wasMerged(record.current);
}

function recordMerge(record: EvidenceRecord, { how, commit }: Added, ownerCommits: OwnerCommit[]) {
  const at = new Date().toISOString();
  const changes = ownerCommits.length > 0 ? { ownerCommits } : {};
  return record.end({ how: how === 'merged' ? how : 'merged-anyway', commit, at }, changes);
}
