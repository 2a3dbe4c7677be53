/** How a change is to be proven. The first is the default. */
export const PROOF_KINDS = ['new-tests', 'same-tests', 'review'] as const;

export type ProofKind = (typeof PROOF_KINDS)[number];

/** How many there are, and the first of them. */
export interface Some<T> {
  count: number;
  first: T[];
}

/** A test, or a whole check where its runner names no tests. */
export interface NamedTest {
  name: string;
  /** From the project folder. */
  file?: string;
}

/** A test that passes with the change, and not without it. */
export interface FailingTest extends NamedTest {
  /**
   * `does-not-load`: it needs something that the change adds, which proves little.
   * `in-source`: it cannot be parted from the changed code, so the faults decide.
   */
  how: 'fails' | 'does-not-load' | 'in-source';
}

/** A test that ran before the change, and no longer vouches for anything. */
export interface SilencedTest extends NamedTest {
  /**
   * `fails`: as it was written before, it fails on the new code.
   * `edited`: the change did more to its text than add to it, so it may check less.
   */
  how: 'fails' | 'skipped' | 'gone' | 'not-run' | 'edited';
}

/** A deliberate fault: `from` was replaced with `to`. An empty `to` drops a statement. */
export interface Fault {
  file: string;
  line: number;
  from: string;
  to: string;
}

export interface FaultTally {
  noticed: number;
  missed: Fault[];
  /** The extensions of changed source files in languages that get no faults, such as `.rb`. */
  otherLanguages: string[];
}

export type ProofVerdict =
  | 'proven'
  /** The kind is `review`, and no old test was silenced. */
  | 'untested'
  /** All else holds, but old tests were silenced. */
  | 'silenced'
  | 'cannot-fail'
  | 'nothing-fails-without'
  | 'only-fails-to-load'
  | 'faults-missed'
  | 'could-not-tell';

/** What a change's tests are worth. It says nothing on whether the checks pass. */
export interface Proof {
  kind: ProofKind;
  verdict: ProofVerdict;
  /** With `could-not-tell`: what stood in the way, as a sentence. */
  obstacle?: string;
  /** With `cannot-fail`: a check that succeeded although one of its tests failed. */
  cannotFail?: string;
  /** Each step is absent if the proof did not take it. */
  failsWithout?: Some<FailingTest>;
  faults?: FaultTally;
  silenced?: Some<SilencedTest>;
  durationMs: number;
}

/** Whether a proof gives all that its kind asks for. */
export const proofHolds = ({ verdict }: Proof): boolean =>
  verdict === 'proven' || verdict === 'untested';
