import type { CheckEvidence, CheckPlan, Evidence, JobOutcome, Spec } from '@citadel/spec-store';
import type {
  RunEvent,
  RunFailure,
  Runner,
  RunOptions,
  WorkerSettings,
} from '@citadel/worker-runner';

/** A worker, with settings written for the project folder. The job moves them to its own. */
export interface JobWorker {
  id: string;
  settings: WorkerSettings;
}

/** All that a job needs, as plain JSON. An order with the same `dir` continues the same job. */
export interface JobOrder {
  projectDir: string;
  /** The job's own folder. Its name also names the job's branch. */
  dir: string;
  /** Keeps the results of checks on a base, for other jobs. */
  cacheDir: string;
  stateDir: string;
  /** The text that was approved. */
  spec: Spec;
  note?: string;
  /** Absent outside git. */
  base?: { branch: string; commit: string };
  developer: JobWorker;
  reviewer: JobWorker;
  /** The project's commands. Left out, they are inferred from the base. */
  checks?: string[];
  setup?: string[];
  checkTimeoutMs: number;
  /** The owner's message to a job that continues. Leave it out to resume or retry. */
  followUp?: string;
  /** First brings in what the base branch has gained, for the developer to resolve conflicts. */
  catchUp?: boolean;
}

export type JobEvent =
  | { type: 'step'; text: string }
  | ({ type: 'plan' } & CheckPlan)
  | { type: 'run'; worker: string; cwd: string; event: RunEvent };

/** What running checks takes. */
export interface CheckHost {
  runner: Runner;
  signal: AbortSignal;
  emit: (event: JobEvent) => void;
  /** `onTool` serves the host tools that the order's settings already hold. */
  options: Pick<RunOptions, 'onPermission' | 'onQuestion' | 'onCost' | 'onTool'>;
  /** Applied to all text that is stored. */
  redact: (text: string) => string;
}

export interface JobHost extends CheckHost {
  /** Awaited before each run: the check of its budget, if it has one. May abort `signal`. */
  allowance: () => Promise<RunOptions['withinBudget']>;
}

export interface JobResult {
  outcome: JobOutcome;
  reason?: string;
  failure?: RunFailure;
  evidence: Evidence;
}

/** Why a commit cannot go onto a branch. Nothing was changed. */
export type Obstacle =
  | { outcome: 'conflict' | 'edits-in-the-way'; files: string[] }
  | { outcome: 'branch-gone'; branch: string }
  /** Such as a rebase under way, or a locked index. */
  | { outcome: 'failed'; reason: string };

export type MergeResult =
  | { outcome: 'merged' | 'already-merged'; evidence: Evidence }
  /** On the result combined with a base that has moved. */
  | { outcome: 'checks-failed'; checks: CheckEvidence[] }
  /** `stale`: that commit is no longer the job's result. `not-passed`: it takes `anyway`. */
  | { outcome: 'stale' | 'not-passed' | 'stopped' }
  | Obstacle;

export type UndoResult =
  | { outcome: 'undone' | 'already-undone'; evidence: Evidence }
  | { outcome: 'not-merged' }
  | Obstacle;
