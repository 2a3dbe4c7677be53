import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { inferChecks } from '../checks/infer';
import { findLitter, type Litter, NO_LITTER, restoreTree } from '../git/capture';
import { combine, commitTree, withConflictMarkers } from '../git/commits';
import { moveJobBranch } from '../git/job-branch';
import { commitAt, openRepository, type Repository, treeOf } from '../git/repository';
import { checkOut } from '../git/work-copy';
import { checkBase, checkCommit, inCleanCopy } from './clean-copy';
import { checksOf, runSetup } from './commands';
import { type Job, save } from './job';
import { captureResult, commitMessage, currentTree, originOf, workCopyOf } from './result';
import { announcePlan, type Site } from './site';

export async function gitSite(job: Job): Promise<Site> {
  const { order, progress, evidence } = job;
  const repository = await openRepository(order.projectDir);
  const copy = workCopyOf(order, repository);
  const result = () => evidence.commit ?? originOf(job).base.commit;
  return {
    cwd: copy.cwd,
    repository,
    async prepare() {
      if (progress.prepared && !existsSync(copy.root)) startOver(job, result());
      if (order.catchUp) await catchUp(job, repository);
      if (progress.prepared) announcePlan(job);
      else await prepareCopy(job, repository);
      await checkBaseOnce(job, repository);
    },
    async capture() {
      if (!existsSync(copy.root)) throw new Error('The work copy was deleted while the job ran.');
      await captureResult(job, repository);
    },
    unresolved: () => withConflictMarkers(repository, result(), progress.conflicts),
    check: (signal) => checkCommit(job, repository, result(), signal),
    async settle() {
      const now = await currentTree(job, repository);
      if (now !== (await treeOf(repository, result()))) await restoreTree(copy, now, result());
    },
  };
}

function startOver({ progress }: Job, start: string): void {
  Object.assign(progress, { start, prepared: false, litter: NO_LITTER, before: [] });
}

async function prepareCopy(job: Job, repository: Repository): Promise<void> {
  const { order, progress, evidence, host } = job;
  const { base, start } = originOf(job);
  host.emit({ type: 'step', text: 'Preparing a work copy' });
  await moveJobBranch(repository, basename(order.dir), evidence.commit ?? base.commit, start);
  const { root } = workCopyOf(order, repository);
  const copy = await checkOut(repository, root, { commit: start, head: base.commit });
  // From the base alone, so that the developer has no say in what judges its work.
  progress.inferred ??=
    start === base.commit
      ? inferChecks(copy.cwd)
      : await inCleanCopy(job, repository, base.commit, ({ cwd }) =>
          Promise.resolve(inferChecks(cwd)),
        );
  announcePlan(job);
  const failed = await runSetup(job, { cwd: copy.cwd, repository, signal: host.signal });
  // Once the job has changed things, a broken setup is the developer's to mend.
  if (failed && start === base.commit) {
    evidence.checks = [failed];
    throw new Error('Setup failed. Mend it, or set "setup" in config/project_roles.json.');
  }
  evidence.checks = evidence.checks.filter(({ source }) => source !== 'setup');
  progress.litter = await findLitter(copy, start);
  progress.prepared = true;
  await save(job);
}

async function checkBaseOnce(job: Job, repository: Repository): Promise<void> {
  const { progress } = job;
  const known = progress.before.map(({ command }) => command);
  if (checksOf(job).every((command) => known.includes(command))) return;
  const baselines = await checkBase(job, repository, originOf(job).base.commit);
  progress.before = baselines.flatMap(({ ran }) => ran);
  progress.litter = joinLitter([progress.litter, ...baselines.map(({ litter }) => litter)]);
  await save(job);
}

function joinLitter(all: Litter[]): Litter {
  return {
    made: [...new Set(all.flatMap(({ made }) => made))],
    ignored: [...new Set(all.flatMap(({ ignored }) => ignored))],
    changed: all.flatMap(({ changed }) => changed),
  };
}

/** Moves the job onto the tip of its base branch. Conflicts stay in the files, as markers. */
async function catchUp(job: Job, repository: Repository): Promise<void> {
  const { base } = originOf(job);
  const onto = await commitAt(repository, `refs/heads/${base.branch}`);
  if (!onto) throw new Error(`The branch ${base.branch} no longer exists.`);
  if (onto === base.commit) return;
  job.host.emit({ type: 'step', text: `Bringing in ${base.branch}` });
  await captureResult(job, repository);
  const to = job.evidence.commit ?? base.commit;
  const { tree, conflicts } = await combine(repository, { from: base.commit, to, onto });
  startOver(job, await commitTree(repository, tree, onto, commitMessage(job)));
  Object.assign(job.progress, { base: { ...base, commit: onto }, conflicts, inferred: undefined });
  await captureResult(job, repository);
}
