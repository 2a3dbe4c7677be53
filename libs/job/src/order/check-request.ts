import type { CheckRun, Proof, ProofKind, UnmetPin } from '@citadel/spec-store';
import type { Byproducts } from '../git/byproducts';

/** What to check: plain JSON, with no path of any machine in it. */
export interface CheckRequest {
  commit: string;
  /** Readies the checkout. The first command that fails ends the request. */
  setup: string[];
  /** All of them run, in order. */
  checks: string[];
  /** For each command. */
  timeoutMs: number;
  /** The checks after which to list what has been left in the checkout so far. */
  listByproductsAfter?: string[];
}

/** A check's run, and if that was asked for, all that had been left in the checkout after it. */
export type CheckedRun = CommandRun & { byproducts?: Byproducts };

/** What came of a `CheckRequest`, as plain JSON. */
export type CheckReport =
  { outcome: 'ran'; runs: CheckedRun[] } | { outcome: 'setup-failed'; failed: CommandRun };

/** What to check and prove: plain JSON, with no path of any machine in it. */
export interface ProofRequest extends CheckRequest {
  base: string;
  kind: ProofKind;
  /** The runs of the same checks on the base. */
  before: CommandRun[];
  /** Their runs on this very tree, if it is known to pass. They are then not run for their own sake. */
  after?: CheckedRun[];
  /** Those of `checks` that are there to prove this very change, such as a spec's. */
  ownChecks?: string[];
}

/** There is a `proof` unless setup failed, or a check fails that did not fail on the base. */
export type ProofReport = CheckReport & { proof?: Proof };

/** One run of a command of setup or the checks. */
export interface CommandRun {
  command: string;
  run: CheckRun;
  /** Its tests, one by one. Absent where no test runner was heard. */
  report?: Report;
  /** Of a failed run: fingerprints of what it objects to beside its tests, or as a linter. */
  complaints?: string[];
  /** Of a failed run: far more of the output than `run` keeps. It is never stored. */
  fullOutput?: string;
  /** The pinned toolchains that the machine which ran it had to do without. */
  unmetPins?: UnmetPin[];
  /** Of a run on a base: whether it was taken from the cache, or what a second run has shown. */
  trust?: 'cached' | 'confirmed' | 'flaky';
}

export interface TestResult {
  /**
   * The titles from the outermost group inwards, joined by ` › `. A name that repeats in a file
   * ends with ` (2)` and so on. A file or package that could not be loaded is a failed test too.
   */
  name: string;
  /** From the project folder. Go, Cargo, ctest, tape and most JUnit reports name none. */
  file?: string;
  status: 'passed' | 'failed' | 'skipped';
}

/** What the test runners behind one command have reported. */
export interface Report {
  tests: TestResult[];
  /** How many runs of a test runner were seen. Without one, no tests means that nothing is known. */
  runs: number;
  /** A runner crashed, or stopped at a failure, so some tests may never have been reached. */
  stoppedEarly: boolean;
}
