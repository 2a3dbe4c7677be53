import { oneLine, some } from '@citadel/plain-text';
import type { FailingTest, Fault, FaultTally, Proof, ProofKind, SilencedTest, Some } from './proof';

/** What each kind of proof asks for, as the owner reads it before approving. */
export const PROOF_DEMANDS: Readonly<Record<ProofKind, string>> = {
  'new-tests': 'A test must fail without the change, and notice when it is wrong.',
  'same-tests': 'The old tests must pass unedited, and notice when the change is wrong.',
  review: 'Untested: only the checks and the review judge it.',
};

/** A proof as plain text, in which code stands between backticks. */
export interface ProofWords {
  /** One line on why the proof does not hold. Absent if it does. */
  reason?: string;
  /** One for each finding. None of them only repeats the reason. */
  lines: ProofLine[];
}

export interface ProofLine {
  tone: 'good' | 'bad' | 'note';
  text: string;
}

/**
 * Puts a proof into words. Each line names at most `most` tests or faults. Without `namesFaults`,
 * the missed ones are only counted.
 */
export function describeProof(proof: Proof, most = 3, { namesFaults = true } = {}): ProofWords {
  const { kind, failsWithout, faults, silenced } = proof;
  const lines = [
    ...(kind === 'review' ? [note('Untested: nothing shows that the change works.')] : []),
    ...(failsWithout ? failingLines(failsWithout, most) : []),
    ...(faults ? faultLines(faults, namesFaults ? most : 0) : []),
    ...(silenced ? silencedLines(silenced, proof, most) : []),
  ];
  return { reason: reasonOf(proof), lines };
}

function reasonOf({ verdict, obstacle, cannotFail = '', silenced }: Proof): string | undefined {
  switch (verdict) {
    case 'proven':
    case 'untested':
      return undefined;
    case 'silenced':
      return silencedReason(silenced);
    case 'cannot-fail':
      return `${code(cannotFail)} succeeds even when a test fails.`;
    case 'nothing-fails-without':
      return 'No test fails without the change.';
    case 'only-fails-to-load':
      return 'Without the change the tests do not load, which proves nothing.';
    case 'faults-missed':
      return 'The tests do not notice when the change is wrong.';
    case 'could-not-tell':
      return oneLine(`Could not tell. ${obstacle ?? ''}`, 200);
  }
}

function silencedReason({ count, first }: Some<SilencedTest> = { count: 0, first: [] }): string {
  if (first.some(({ how }) => how === 'edited')) {
    return count === 1
      ? 'An old test was rewritten.'
      : `${count} old tests were rewritten or silenced.`;
  }
  return count === 1
    ? 'An old test no longer passes as it was written.'
    : `${count} old tests no longer pass as they were written.`;
}

function failingLines(tests: Some<FailingTest>, most: number): ProofLine[] {
  const [strongest] = tests.first;
  if (!strongest) return [];
  const names = list(tests, most, ({ name }) => quoted(name));
  switch (strongest.how) {
    case 'fails':
      return [{ tone: 'good', text: `Fails without the change: ${names}` }];
    case 'does-not-load':
      return [note(`Does not load without the change: ${names}`)];
    case 'in-source':
      return [note(`New tests inside the changed files: ${names}`)];
  }
}

function faultLines({ noticed, missed, otherLanguages }: FaultTally, most: number): ProofLine[] {
  const planted = noticed + missed.length;
  const others =
    otherLanguages.length > 0
      ? [note(`Deliberate faults cannot be planted in ${some(otherLanguages, 3)} files.`)]
      : [];
  if (planted === 0) {
    return others.length > 0 ? others : [note('The change has no place for a deliberate fault.')];
  }
  const tally = `Tests noticed ${noticed} of ${planted} deliberate fault${planted === 1 ? '' : 's'}.`;
  const misses = list({ count: missed.length, first: missed }, most, describeFault);
  const text = missed.length > 0 && most > 0 ? `${tally} Missed: ${misses}` : tally;
  return [{ tone: noticed > missed.length ? 'good' : 'bad', text }, ...others];
}

/** Such as "src/price.js:12, `>=` to `>`". */
export const describeFault = ({ file, line, from, to }: Fault): string =>
  `${file}:${line}, ${code(from)} ${to === '' ? 'dropped' : `to ${code(to)}`}`;

/** A sentence to stand beside the line of a fault that the tests missed. */
export const describeMissedFault = ({ from, to }: Fault): string =>
  `The tests still pass ${to === '' ? 'without' : `with ${code(to)} in place of`} ${code(from)}.`;

const SILENCED: Record<SilencedTest['how'], string> = {
  fails: 'fails on the new code',
  skipped: 'is skipped',
  gone: 'is gone',
  'not-run': 'no longer runs',
  edited: 'was rewritten, and may check less',
};

function silencedLines(tests: Some<SilencedTest>, { kind }: Proof, most: number): ProofLine[] {
  if (tests.count === 0) {
    const text =
      kind === 'same-tests' ? 'The old tests pass unedited.' : 'No old test was silenced.';
    return [{ tone: 'good', text }];
  }
  const names = list(tests, most, ({ name, file, how }) => {
    const place = file && file !== name ? ` (${file})` : '';
    return `${quoted(name)}${place} ${SILENCED[how]}`;
  });
  return [{ tone: 'bad', text: `Old test${tests.count === 1 ? '' : 's'}: ${names}` }];
}

function list<T>({ count, first }: Some<T>, most: number, describe: (item: T) => string): string {
  const shown = first.slice(0, most).map(describe);
  return [...shown, ...(count > shown.length ? [`and ${count - shown.length} more`] : [])].join(
    '; ',
  );
}

const note = (text: string): ProofLine => ({ tone: 'note', text });
const quoted = (name: string) => `"${oneLine(name, 80)}"`;
const code = (text: string) => `\`${oneLine(text.replaceAll('`', "'"), 48)}\``;
