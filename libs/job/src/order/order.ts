import { basename } from 'node:path';
import type { Base, CheckPlan, Spec } from '@citadel/spec-store';
import type { Prompt, WorkerSettings } from '@citadel/worker-runner';
import { JobBranch } from '../git/job-branch';
import type { Repository } from '../git/repository';

/** A worker, with settings written for the project folder. The job moves them to its own. */
export interface JobWorker {
  /** Names the worker in events. */
  id: string;
  /** Tools come from the host's `tools`, since an order cannot hold their handlers. */
  settings: Omit<WorkerSettings, 'hostTools'>;
}

/** How to serve a project's pages, and which of them to picture. */
export interface PreviewSetting {
  /** Serves them until it is ended. */
  command: string;
  port: number;
  /** Five at most. Default: `/`. */
  paths?: string[];
}

/** All that a job needs, as plain JSON. An order with the same `dir` continues the same job. */
export interface JobOrder {
  /** The owner's folder. Like every path here, it is absolute. */
  projectDir: string;
  /** The job's own folder, outside the project. Its name also names the job's branch. */
  dir: string;
  /** Keeps installed packages and the results of checks, for other jobs. */
  cacheDir: string;
  /** Keeps the evidence, which outlives the job. The folder above it must exist. */
  stateDir: string;
  /** The text that was approved. */
  spec: Spec;
  /** Advice for the developer. Where it differs from the spec, the spec holds. */
  note?: string;
  /** Where the job starts, and the branch that it merges into. Absent outside git. */
  base?: Base;
  developer: JobWorker;
  reviewer: JobWorker;
  /** The project's checks. Left out, they are inferred from its files. */
  checks?: string[];
  /** What readies a fresh checkout. Left out, it is inferred too. */
  setup?: string[];
  /** With it, the base and the result are pictured before the review. */
  preview?: PreviewSetting;
  /** For each command of `setup` and the checks. */
  checkTimeoutMs: number;
  /** The owner's message to a job that continues. Leave it out to resume or retry. */
  followUp?: string;
  /** The pictures that came with it. */
  followUpImages?: Prompt['images'];
  /** Tells the developer the answer to something that it asked in an earlier attempt. */
  answer?: string;
  /** The questions that `answer` settles, for the reviewer. */
  decisions?: Decision[];
  /** What a forge's CI has said of the pushed result, for the developer to mend. It amends nothing. */
  ciFailure?: string;
  /** With `catchUp`: the job's branch on a remote, as `fetchBranches` found it. Others' commits come in. */
  pushed?: { remote: string; head: string };
  /** First brings in what the base branch has gained, for the developer to resolve conflicts. */
  catchUp?: boolean;
  /**
   * First moves the work onto this base, from `stackResults`. A result that has passed is only
   * checked again, and goes back to the developer if it conflicts or a check fails.
   */
  moveTo?: Base;
}

export const branchOf = (order: JobOrder, repository: Repository): JobBranch =>
  new JobBranch(repository, basename(order.dir));

/** The project's commands: the order's own, or else those that were inferred. */
export function planOf(
  order: Pick<JobOrder, 'checks' | 'setup' | 'base'>,
  inferred?: Pick<CheckPlan, 'checks' | 'setup'>,
): CheckPlan {
  return {
    checks: order.checks ?? inferred?.checks ?? [],
    // Outside git there is no work copy to prepare, and the owner's folder is ready as it is.
    setup: order.base ? (order.setup ?? inferred?.setup ?? []).filter(Boolean) : [],
    inferred: { checks: order.checks === undefined, setup: order.setup === undefined },
  };
}

/** The project's checks, then those that only the spec has. */
export function allChecks({ spec }: JobOrder, plan: CheckPlan): string[] {
  return [...new Set([...plan.checks, ...(spec.checks ?? [])])];
}

/** A question of the developer's, and what the owner answered. */
export interface Decision {
  question: string;
  answer: string;
}
