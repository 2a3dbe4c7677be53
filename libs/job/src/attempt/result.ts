import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { VENVS } from '../checks/venv';
import { type Capture, captureTree } from '../git/capture';
import { commitTree } from '../git/commits';
import { diffTrees } from '../git/diff';
import { ListedEntry } from '../git/file-list';
import { commitAt, fromProject, type Repository, treeOf } from '../git/repository';
import { findAddedSecrets, redactDiff } from '../git/secrets';
import { type WorkCopy, workCopyAt } from '../git/work-copy';
import { allChecks, branchOf, type JobOrder, planOf } from '../order/order';
import type { JobSoFar, Update } from '../record/stored-job';
import type { Fallback } from '../record/progress';
import { commitMessage } from '../record/describe';
import { flagChanges } from './changes';

export const workCopyOf = (order: JobOrder, repository: Repository): WorkCopy =>
  workCopyAt(repository, join(order.dir, 'repo'));

/** The commits of a job in git. While nothing is changed, its `result` is the base. */
export function commitsOf({ progress: { base, start }, evidence }: JobSoFar) {
  if (!base || !start) throw new Error('This job began outside git, so it has no base commit.');
  return { base, start, result: evidence.commit ?? base.commit };
}

/** The tree of the work so far. */
export async function currentWork(state: JobSoFar, repository: Repository): Promise<Capture> {
  const { order, progress, evidence } = state;
  const { start } = commitsOf(state);
  const copy = workCopyOf(order, repository);
  if (progress.phase === 'new' || !existsSync(copy.root)) {
    const commit = progress.phase === 'new' ? start : (evidence.commit ?? start);
    return { tree: await treeOf(repository, commit), leftOut: [] };
  }
  // Nothing asks for the link to the owner's virtual environment.
  const listed = order.spec.files
    .map((entry) => new ListedEntry(entry))
    .filter((entry) => !VENVS.some((name) => entry.names(name)));
  const { byproducts, edited } = progress;
  return captureTree(copy, { start, prefix: repository.prefix, byproducts, listed, edited });
}

/** Commits the work so far to the job's branch. What was found of another tree is dropped. */
export async function captureResult(
  state: JobSoFar,
  repository: Repository,
  redact: (text: string) => string,
  work = currentWork(state, repository),
): Promise<Update> {
  const { order, progress, evidence } = state;
  const { base, start } = commitsOf(state);
  const [{ tree, leftOut }, baseTree, known] = await Promise.all([
    work,
    treeOf(repository, base.commit),
    evidence.commit && commitAt(repository, evidence.commit),
  ]);
  const isSame =
    evidence.changes !== undefined &&
    evidence.base?.commit === base.commit &&
    tree === (known ? await treeOf(repository, known) : baseTree);
  const message = commitMessage(order.spec, { ...evidence, commit: undefined });
  const newCommit = () => commitTree(repository, tree, [base.commit], redact(message));
  const [commit, diff, secrets] = await Promise.all([
    tree === baseTree ? undefined : isSame ? known : newCommit(),
    diffTrees(repository, base.commit, tree),
    findAddedSecrets(repository, { from: base.commit, to: tree }, redact),
  ]);
  // A secret stays off the branch, which `git push --all` would publish.
  const hidden = secrets.files.length > 0;
  await branchOf(order, repository).keep({
    result: commit ?? base.commit,
    start,
    base: base.commit,
    hidden,
  });

  const changes = {
    ...flagChanges(
      diff.files,
      order.spec.files,
      allChecks(order, planOf(order, progress.inferred)),
    ),
    leftOut: leftOut.map((path) => fromProject(repository, path)),
    secrets: secrets.files,
    diffCut: diff.cut,
  };
  const outdated = isSame
    ? {}
    : { checks: [], proof: undefined, review: undefined, combination: undefined };
  return {
    evidence: { base, commit, changes, ...outdated },
    diff: redactDiff(diff.text, secrets, redact),
  };
}

/** Makes an earlier result the job's result again. The work copy keeps what has been done since. */
export async function restoreResult(
  { order, progress, evidence }: JobSoFar,
  repository: Repository,
  redact: (text: string) => string,
  { commit, summary, rounds, changes, plan, checks, proof, review }: Fallback,
): Promise<Update> {
  // Named one by one, since a field that the stored result lacks has to go.
  const earlier = { commit, summary, rounds, changes, plan, checks, proof, review };
  const state = { order, progress, evidence: { ...evidence, ...earlier } };
  const work = treeOf(repository, commitsOf(state).result).then((tree) => ({ tree, leftOut: [] }));
  const { diff } = await captureResult(state, repository, redact, work);
  return { evidence: earlier, diff };
}
