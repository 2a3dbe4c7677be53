import { basename } from 'node:path';
import { type Evidence, readEvidence } from '@citadel/spec-store';
import { type Failure, JobError, stopOrFailure } from '../error';
import { isAncestor, mergeOf } from '../git/commits';
import { changedEntries } from '../git/diff';
import { jobBranch } from '../git/job-branch';
import { Remote } from '../git/remote';
import { openRepository, type Repository, treeOf } from '../git/repository';
import { findAddedSecrets } from '../git/secrets';
import { commitAsOwner } from '../git/signing';
import { inTurn } from '../in-turn';
import { type Host, withDefaults } from '../order/host';
import { branchOf, type JobOrder } from '../order/order';
import { EvidenceRecord } from '../record/evidence-record';
import { readProgress } from '../record/progress';
import { deliverable } from './deliverable';

/** Files that say what a forge's CI runs, and with which secrets. */
const CI_CONFIG =
  /^\.(github\/(workflows|actions)|(gitea|forgejo)\/(workflows|actions)|gitlab\/ci|circleci|buildkite|woodpecker|ci)\/|(^|\/)(\.(gitlab-ci|travis|drone|woodpecker|cirrus)\.ya?ml|\.?(appveyor|azure-pipelines|bitbucket-pipelines|cloudbuild)[^/]*\.ya?ml|action\.ya?ml|Jenkinsfile[^/]*)$/;

/** The word to put a job's result on its branch on a remote. */
export interface PushRequest {
  /** The result that is meant. */
  commit: string;
  remote: string;
  /** For the new commit, which is sent as given. */
  message: string;
  /** By spec id, the `head` that was pushed for each unmerged result beneath this one. */
  beneath?: Record<string, string>;
  /** Set where nobody has looked at the result. One that changes CI's own config is then withheld. */
  unattended?: boolean;
}

/** What came of a push. Only `pushed` has changed the remote. */
export type PushResult =
  | { outcome: 'pushed'; branch: string; head: string }
  /** That commit is no longer the job's result. */
  | { outcome: 'stale' }
  | { outcome: 'conflict' | 'secret' | 'changes-ci'; files: string[] }
  /** The branch has commits, here or there, that the job has to take in first. */
  | { outcome: 'unchecked-commits'; where: 'local' | 'remote' }
  /** It is built on commits of the local base branch that the remote lacks. */
  | { outcome: 'base-not-pushed'; branch: string }
  | { outcome: 'stopped' }
  | Failure;

/**
 * Pushes a job's result, whether or not it has passed. The remote's branch only ever grows: it gains
 * one commit with exactly the result's files. Never throws. After a crash, call it again.
 */
export function pushJob(
  order: JobOrder,
  request: PushRequest,
  given: Host = {},
): Promise<PushResult> {
  const host = withDefaults(given, order);
  return inTurn(order.dir, () => push(order, request, host), host.signal).catch((error: unknown) =>
    stopOrFailure(error, host),
  );
}

async function push(
  order: JobOrder,
  request: PushRequest,
  host: Required<Host>,
): Promise<PushResult> {
  const { commit } = request;
  const repository = await openRepository(order.projectDir);
  const evidence = await readEvidence(order.stateDir, order.spec.id);
  const base = evidence?.base;
  if (!base) return { outcome: 'stale' };
  const withheld = await whyWithheld(order, evidence, repository, commit, host.redact);
  if (withheld) return withheld;

  const remote = new Remote(repository, request.remote, host.signal);
  const branch = jobBranch(basename(order.dir));
  const [baseTip, tip] = await remote.fetch([base.branch, branch]);
  const onto = base.stack?.onto ?? base.commit;
  const beneath = await commitsBeneath(order, evidence, request);
  if (!beneath) return { outcome: 'stale' };
  for (const needed of [onto, ...beneath.merged]) {
    if (baseTip && (await isAncestor(repository, needed, baseTip))) continue;
    return { outcome: 'base-not-pushed', branch: base.branch };
  }
  const refs = branchOf(order, repository);
  const known = tip && (await refs.knownOnRemote(tip));
  if (tip && !known) {
    const message = `${request.remote} has a branch ${branch} that Citadel did not make. Delete or rename it there.`;
    throw new JobError('unsafe-remote', message);
  }
  if (tip !== known) return { outcome: 'unchecked-commits', where: 'remote' };

  const parents = await parentsFor(repository, tip, [onto, ...beneath.pushed]);
  const tree = await treeOf(repository, commit);
  if (tip && parents.length === 1 && tree === (await treeOf(repository, tip))) {
    await refs.markPushed(tip);
    return { outcome: 'pushed', branch, head: tip };
  }
  const files = request.unattended ? await ciConfigChanged(repository, parents, tree) : [];
  if (files.length > 0) return { outcome: 'changes-ci', files };

  const message = host.redact(request.message);
  const head = await commitAsOwner(repository, { tree, parents, message }, host.signal);
  await refs.markPushing(head, known);
  await remote.push(branch, head, tip);
  await refs.markPushed(head);
  return { outcome: 'pushed', branch, head };
}

async function whyWithheld(
  order: JobOrder,
  evidence: Evidence,
  repository: Repository,
  commit: string,
  redact: (text: string) => string,
): Promise<PushResult | undefined> {
  const record = new EvidenceRecord(order.stateDir, evidence, redact);
  const conflicts = (await readProgress(order))?.conflicts ?? [];
  const job = { order, record, conflicts };
  const change = await deliverable(job, repository, { commit, anyway: true }, redact);
  if (change.outcome === 'conflict') return change;
  if (change.outcome !== 'deliverable') return { outcome: 'stale' };
  if (change.to !== commit) return { outcome: 'unchecked-commits', where: 'local' };
  // What is pushed cannot be taken back, so no word of the owner's lets a secret through.
  const from = evidence.base?.stack?.onto ?? change.from;
  const { files } = await findAddedSecrets(repository, { from, to: commit }, redact);
  return files.length > 0 ? { outcome: 'secret', files } : undefined;
}

/** The commits that hold the results beneath a job's, if each of those is pushed or merged. */
async function commitsBeneath({ stateDir }: JobOrder, { base }: Evidence, request: PushRequest) {
  const commits = { pushed: [] as string[], merged: [] as string[] };
  for (const { specId } of base?.stack?.results ?? []) {
    const pushed = request.beneath?.[specId];
    const { ending } = (await readEvidence(stateDir, specId)) ?? {};
    if (ending?.how === 'merged' || ending?.how === 'merged-anyway') {
      if (ending.commit) commits.merged.push(ending.commit);
    } else if (pushed) commits.pushed.push(pushed);
    else return undefined;
  }
  return commits;
}

/** The branch's tip comes first, and then whatever the result is built on that the tip lacks. */
async function parentsFor({ git }: Repository, tip: string | undefined, builtOn: string[]) {
  const first = tip ? [tip] : [];
  const needed = (await git.line(['merge-base', '--independent', ...first, ...builtOn])).split(
    '\n',
  );
  return [...new Set([...first, ...builtOn.filter((commit) => needed.includes(commit))])];
}

/** The files of CI's config in which `tree` differs from all that it joins. */
async function ciConfigChanged(repository: Repository, parents: string[], tree: string) {
  const [first = tree, last = first] = [parents[0], parents.at(-1)];
  const before = first === last ? first : (await mergeOf(repository, [first, last])).tree;
  const changed = await changedEntries(repository.git, before, tree);
  return changed.map(({ path }) => path).filter((path) => CI_CONFIG.test(path));
}
