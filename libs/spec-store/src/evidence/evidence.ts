import type { Preview } from './preview';
import type { Proof } from './proof';

/** Something outside the code that keeps a command from working. */
export interface CheckCause {
  kind: 'tool' | 'package' | 'port' | 'sandbox' | 'timeout' | 'no-tests';
  /** What is wrong, and how to mend it. */
  text: string;
  /** The line of the output that shows it. */
  line?: string;
  /** The port on this machine that could not be reached. */
  port?: number;
}

/** One execution of a check. `could-not-run` says nothing about the code. */
export interface CheckRun {
  result: 'passed' | 'failed' | 'timed-out' | 'could-not-run';
  exitCode?: number;
  /** Of long output, the start and the end. */
  output: string;
  durationMs: number;
  /** How many tests its runners reported, if they did. */
  tests?: { passed: number; failed: number; skipped: number };
  cause?: CheckCause;
  /** Ports that it tried, where this machine has a server that the sandbox kept from it. */
  closedPorts?: number[];
}

/** What each way of comparing a check's two runs is called on a card or a page. */
export const CHECK_VERDICTS = {
  fixed: 'failed before, passes now',
  'passed-all-along': 'passed all along',
  passes: 'passes',
  flaky: 'is flaky',
  'already-failing': 'was already failing',
  worse: 'failed before, and got worse',
  inconclusive: 'fails, as it did before, and may hide new faults',
  'cannot-work': 'cannot work here, with or without the change',
  broken: 'passed before, fails now',
  fails: 'fails',
  'timed-out': 'ran out of time',
  'could-not-run': 'could not run',
} as const;

export type CheckVerdict = keyof typeof CHECK_VERDICTS;

export interface CheckEvidence {
  command: string;
  /** A `setup` command is listed only when it failed, and then no check ran. */
  source: 'project' | 'spec' | 'setup';
  /** On the base. */
  before?: CheckRun;
  /** On the result. */
  after: CheckRun;
  verdict: CheckVerdict;
  /** What the verdict rests on, such as the tests that fail now and did not before. */
  note?: string;
  /** The name of the first test whose failure is new. */
  culprit?: string;
  /** Whether it keeps the job from passing. */
  blocks: boolean;
}

/** The project's commands for a job, and whether they were configured or inferred. */
export interface CheckPlan {
  checks: string[];
  setup: string[];
  inferred: { checks: boolean; setup: boolean };
  /** Folders with changes that no inferred check tests, from the project's. That one is `.`. */
  unchecked?: string[];
  unmetPins?: UnmetPin[];
}

/** A version of a tool that the project asks for, and that the machine does not have. */
export interface UnmetPin {
  tool: string;
  file: string;
  wanted: string;
  /** The one that runs in its place, if any does. */
  used?: string;
}

export interface CriterionVerdict {
  criterion: string;
  /** `withdrawn`: one of the owner's amendments has dropped it. */
  verdict: 'met' | 'unmet' | 'unclear' | 'withdrawn';
  note: string;
  file?: string;
  line?: number;
}

/** What a reviewer found beyond the criteria. A `blocker` keeps the result from being ready. */
export interface Finding {
  severity: 'blocker' | 'note';
  text: string;
  file?: string;
  line?: number;
}

export type Review =
  /** One verdict for each acceptance criterion, in the spec's order. */
  | { outcome: 'reviewed'; verdicts: CriterionVerdict[]; findings?: Finding[]; summary: string }
  /** `resetsAt`, in milliseconds since 1970, is the end of a usage limit that it met. */
  | { outcome: 'failed' | 'no-verdict'; reason: string; resetsAt?: number };

export interface FileChange {
  /** From the project folder. A rename is one deleted and one added file. */
  path: string;
  status: 'added' | 'modified' | 'deleted';
  added: number;
  removed: number;
  binary: boolean;
  /** It is now a symbolic link. */
  link?: true;
  /** On the added file of a rename: the deleted one, and the lines by which the two differ. */
  renamed?: { from: string; added: number; removed: number };
}

/** What a result changes, and the paths that deserve a second look. */
export interface Changes {
  files: FileChange[];
  /** Changed, and not in the spec's `files`. Tests need no listing, since the proof judges them. */
  outsideSpec: string[];
  /** In the spec's `files`, and not changed. */
  unchanged: string[];
  checkScripts: string[];
  citadelConfig: string[];
  /** Sources that the developer wrote and the result lacks, mostly because git ignores them. */
  leftOut?: string[];
  /** Files to which the result adds a secret. With any, the job has not passed. */
  secrets?: string[];
  /** The stored diff is only the start of a larger one. */
  diffCut: boolean;
}

/** A commit that the owner added to a job's branch. */
export interface OwnerCommit {
  commit: string;
  subject: string;
}

/** An unmerged result beneath another. Its change is the difference between `from` and `commit`. */
export interface StackedResult {
  specId: string;
  from: string;
  commit: string;
}

/** What a job builds on, and is measured against. */
export interface Base {
  /** The branch that it merges into. */
  branch: string;
  /** Set where that is this remote's branch, as it was last fetched, and not the local one. */
  remote?: string;
  commit: string;
  /** Where `commit` is the branch's commit `onto` with other specs' results, lowest first. */
  stack?: { onto: string; results: StackedResult[] };
}

/** How an attempt at a job ended. `checks-failed` also stands for a result that holds a secret. */
export type JobOutcome =
  'passed' | 'checks-failed' | 'no-changes' | 'blocked' | 'failed' | 'max-turns' | 'stopped';

/** Where a result was merged, if not on this machine. */
export interface UpstreamMerge {
  remote: string;
  /** Of its pull request, or of its branch on a remote that has none. */
  url: string;
  /** The base branch's commit before the merge, which may have added several. */
  before?: string;
}

/** What became of a result. `commit` is absent when the branch already held the change. */
export type Ending = { at: string } & (
  | { how: 'merged' | 'merged-anyway'; commit?: string; upstream?: UpstreamMerge }
  | { how: 'discarded' }
  | { how: 'undone'; commit: string; revert?: string }
);

/** What one agent and model did in one role, over all of a job's attempts. */
export interface WorkShare {
  role: 'developer' | 'reviewer';
  /** Such as `claude`, `codex` or `gemini`. */
  agent: string;
  /** Absent for the agent's own default. */
  model?: string;
  /** It stood in while the worker's own was paused. */
  fallback?: true;
  /** It reviewed earlier work, and has no part in the latest review. */
  superseded?: true;
  /** 0 where the agent reports no dollars. */
  costUsd: number;
  tokens: number;
}

/** All that is known about the latest job of one spec. */
export interface Evidence {
  specId: string;
  revision: number;
  outcome: JobOutcome | 'running' | 'interrupted';
  /** Why it did not pass. */
  reason?: string;
  /** What the owner asked for after approving this revision, oldest first. It amends the spec. */
  amendments?: string[];
  /** The developer's own account of its latest round. `accountOf` gives that of the whole job. */
  summary?: string;
  /** Each result that passed its checks, with the account of the round that made it. */
  rounds?: { commit: string; summary: string }[];
  /** Absent outside git, as are `branch`, `commit`, `changes` and `review`. */
  base?: Base;
  /** The job's own branch. */
  branch?: string;
  /** The result, as one commit on the base. Absent while nothing is changed. */
  commit?: string;
  changes?: Changes;
  /** The owner's commits that the result holds, and once it is merged, all that landed with it. */
  ownerCommits?: OwnerCommit[];
  plan?: CheckPlan;
  /** Of this very result. Empty when nothing was checked. */
  checks: CheckEvidence[];
  /** What the tests of this very result are worth. Absent until its checks pass. */
  proof?: Proof;
  review?: Review;
  /** Read it with `previewOf`, since it may be of an earlier result. */
  preview?: Preview;
  /** Why nothing came of sending this result back to the developer, for its proof or its review. */
  setback?: string;
  /** The checks at merge time, on the result with the branch at `onto` and the owner's commits. */
  combination?: { onto: string; checks: CheckEvidence[] };
  /** A merge or an undo that has begun, so that it can be completed after a crash. */
  landing?: { how: 'merged' | 'merged-anyway' | 'undone'; commit: string };
  ending?: Ending;
  startedAt: string;
  updatedAt: string;
  /** Time and cost add up over all of the job's attempts, the review included. */
  durationMs: number;
  costUsd: number;
  /** Who did the work, in the order in which they began. */
  shares?: WorkShare[];
}
