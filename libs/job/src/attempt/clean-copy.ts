import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { CheckEvidence } from '@citadel/spec-store';
import type { Ran } from '../checks/run-check';
import { findLitter, type Litter, NO_LITTER } from '../git/capture';
import type { Repository } from '../git/repository';
import { checkOut, removeWorkCopy, type WorkCopy } from '../git/work-copy';
import { cached } from './cache';
import { checksOf, judge, runEach, runSetup } from './commands';
import { type Job, newName, planOf } from './job';
import { venvStamp } from './venv';

/** The sandbox keeps caches and temporary files for each path, as long as a folder is there. */
const rootOf = (job: Job) => join(job.order.dir, 'clean', job.cleanCopy);

/** Lends a checkout that holds `commit` and nothing else: no ignored file, no edited package. */
export async function inCleanCopy<T>(
  job: Job,
  repository: Repository,
  commit: string,
  use: (copy: WorkCopy) => Promise<T>,
): Promise<T> {
  try {
    return await use(await checkOut(repository, rootOf(job), { commit }));
  } finally {
    // What the developer's code has left in those caches must not help a later round to pass.
    job.cleanCopy = newName();
    await rm(dirname(rootOf(job)), { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Runs setup and all checks on exactly one commit. `onBase` gives the runs to compare them with. */
export async function checkCommit(
  job: Job,
  repository: Repository,
  commit: string,
  signal: AbortSignal,
  onBase: (ran: Ran[]) => Ran[] | Promise<Ran[]> = () => job.progress.before,
): Promise<CheckEvidence[]> {
  if (checksOf(job).length === 0) return [];
  const ran = await inCleanCopy(job, repository, commit, async ({ cwd }) => {
    const place = { cwd, repository, signal };
    return (await runSetup(job, place)) ?? runEach(job, place, 'Checking', checksOf(job));
  });
  return Array.isArray(ran) ? judge(job, ran, await onBase(ran)) : [ran];
}

interface Baseline {
  ran: Ran[];
  litter: Litter;
}

/** Runs the checks on a base: the project's once for each commit, and the spec's each time. */
export async function checkBase(
  job: Job,
  repository: Repository,
  commit: string,
): Promise<Baseline[]> {
  const { order, host } = job;
  const { checks, setup } = planOf(job);
  // One copy serves both, and none is made if neither needs it.
  let ready: Promise<WorkCopy | undefined> | undefined;
  const prepare = async () => {
    const copy = await checkOut(repository, rootOf(job), { commit });
    const failed = await runSetup(job, { cwd: copy.cwd, repository, signal: host.signal });
    return failed ? undefined : copy;
  };
  const run = async (commands: string[]): Promise<Baseline> => {
    const copy = commands.length > 0 && (await (ready ??= prepare()));
    if (!copy) return { ran: [], litter: NO_LITTER };
    const place = { cwd: copy.cwd, repository, signal: host.signal };
    const ran = await runEach(job, place, 'Checking the base', commands);
    return { ran, litter: await findLitter(copy, commit) };
  };
  const conclusive = ({ ran }: Baseline) =>
    ran.length > 0 && ran.every(({ run }) => run.result === 'passed' || run.result === 'failed');
  const key = [order.projectDir, commit, setup, checks, venvStamp(order.projectDir)];
  try {
    return [
      await cached(order.cacheDir, key, () => run(checks), conclusive),
      await run(checksOf(job).filter((command) => !checks.includes(command))),
    ];
  } finally {
    // The folder itself stays, so that the next round finds the caches filled.
    await removeWorkCopy(rootOf(job));
    await mkdir(rootOf(job), { recursive: true });
  }
}
