import type { CheckEvidence } from '@citadel/spec-store';
import { inferChecks } from '../checks/infer';
import type { Repository } from '../git/repository';
import { checksOf, judge, runEach } from './commands';
import { type Job, planOf, save } from './job';

/** Where a job works: a work copy in git, and the project folder outside it. */
export interface Site {
  cwd: string;
  repository?: Repository;
  /** Readies the folder and runs the checks on the base, unless that is done. */
  prepare(): Promise<void>;
  /** Makes the work so far the job's result. */
  capture(): Promise<void>;
  /** Files of the result that still hold conflict markers. */
  unresolved(): Promise<string[]>;
  check(signal: AbortSignal): Promise<CheckEvidence[]>;
  /** Makes folder and evidence agree, once a developer whose work was accepted has ended. */
  settle(workedOn: boolean): Promise<void>;
}

/** Tells the host, and the evidence, which commands were chosen. */
export function announcePlan(job: Job): void {
  job.evidence.plan = planOf(job);
  job.host.emit({ type: 'plan', ...job.evidence.plan });
}

export function folderSite(job: Job): Site {
  const { order, progress, host } = job;
  const cwd = order.projectDir;
  const run = (label: string, signal: AbortSignal) =>
    runEach(job, { cwd, signal }, label, checksOf(job));
  const check = async (signal: AbortSignal) =>
    judge(job, await run('Checking', signal), progress.before);
  return {
    cwd,
    check,
    async prepare() {
      progress.inferred ??= inferChecks(cwd);
      announcePlan(job);
      if (progress.prepared) return;
      progress.before = await run('Checking the base', host.signal);
      progress.prepared = true;
      await save(job);
    },
    capture: () => Promise.resolve(),
    unresolved: () => Promise.resolve([]),
    async settle(workedOn) {
      // There is no earlier tree to go back to, so what is there now has to pass.
      if (workedOn) job.evidence.checks = await check(host.signal);
    },
  };
}
