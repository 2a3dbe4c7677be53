import { existsSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { sections } from '@citadel/plain-text';
import { covers, flagChanges } from '../checks/changes';
import { captureTree } from '../git/capture';
import { commitTree } from '../git/commits';
import { diffTrees } from '../git/diff';
import { moveJobBranch } from '../git/job-branch';
import { commitAt, type Repository, treeOf } from '../git/repository';
import { type WorkCopy, workCopyAt } from '../git/work-copy';
import { checksOf } from './commands';
import { type Job, save } from './job';
import type { JobHost, JobOrder } from './order';
import { VENVS } from './venv';

type AnyJob = Job<Pick<JobHost, 'redact'>>;

export const workCopyOf = (order: JobOrder, repository: Repository): WorkCopy =>
  workCopyAt(repository, join(order.dir, 'repo'));

/** A job in git always has both. */
export function originOf({ progress: { base, start } }: AnyJob) {
  if (!base || !start) throw new Error('This job began outside git, so it has no base commit.');
  return { base, start };
}

export function commitMessage({ order: { spec }, evidence, host }: AnyJob, ...trailers: string[]) {
  const subject = spec.title.replace(/\s+/g, ' ');
  const footer = [`Spec: ${spec.id}`, ...trailers].join('\n');
  return host.redact(sections(subject, evidence.summary, footer));
}

/** The tree of the work so far. */
export function currentTree(job: AnyJob, repository: Repository): Promise<string> {
  const { order, progress, evidence } = job;
  const { start } = originOf(job);
  const copy = workCopyOf(order, repository);
  if (!progress.prepared) return treeOf(repository, start);
  if (!existsSync(copy.root)) return treeOf(repository, evidence.commit ?? start);
  // Listing `src` does not ask for `src/__pycache__`: the entry must lie within the litter.
  // Nothing asks for the link to the owner's virtual environment.
  const listed = (path: string, piece: string) =>
    !VENVS.includes(inProject(repository, piece)) &&
    order.spec.files.some(
      (entry) =>
        covers(entry, inProject(repository, path)) &&
        covers(inProject(repository, piece), posix.normalize(entry)),
    );
  return captureTree(copy, start, progress.litter, listed);
}

/** Commits the work so far to the job's branch. Checks and a review of another tree are dropped. */
export async function captureResult(job: AnyJob, repository: Repository): Promise<void> {
  const { order, progress, evidence } = job;
  const { base } = originOf(job);
  const tree = await currentTree(job, repository);
  const known = evidence.commit && (await commitAt(repository, evidence.commit));
  const same =
    evidence.base?.commit === base.commit &&
    tree === (await treeOf(repository, known ?? base.commit));
  if (same && evidence.changes) return;

  const empty = tree === (await treeOf(repository, base.commit));
  const commit = empty
    ? undefined
    : await commitTree(repository, tree, base.commit, commitMessage(job));
  await moveJobBranch(repository, basename(order.dir), commit ?? base.commit, progress.start);
  const diff = await diffTrees(repository, base.commit, tree);
  const changes = {
    ...flagChanges(diff.files, order.spec.files, checksOf(job)),
    diffCut: diff.cut,
  };
  Object.assign(evidence, { base, commit, changes, checks: [] });
  delete evidence.review;
  delete evidence.combination;
  await save(job, diff.text);
}

const inProject = ({ prefix }: Repository, path: string) =>
  posix.relative(`/${prefix}`, `/${path}`) + (path.endsWith('/') ? '/' : '');
