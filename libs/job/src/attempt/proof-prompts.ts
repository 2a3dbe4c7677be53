import { sections } from '@citadel/plain-text';
import { describeProof, type Proof, type ProofKind } from '@citadel/spec-store';

const FAULTS =
  'It plants small faults in the lines that you changed, one at a time, such as a flipped condition, a moved boundary or another return value.';
const OLD_TESTS =
  'Citadel also runs the old tests, as they were written, on your code. The owner is shown each one that now fails, is skipped, is gone or was rewritten. Adding tests and assertions is always fine. Change an old one only where the spec demands it, and say so in your summary.';

/** What will be asked of the developer's tests. */
export const PROOF_BRIEFS: Record<ProofKind, string> = {
  'new-tests': sections(
    `Write tests that the checks run. Once the checks pass, Citadel runs your tests on the old code, where at least one must fail. ${FAULTS} The tests must notice more than half of them, so assert exact results, on both sides of each condition and at each boundary.`,
    OLD_TESTS,
  ),
  'same-tests': `Behaviour must stay as it is, and the old tests must pass unedited. Once the checks pass, Citadel runs them, as they were written, on your code. ${FAULTS} The tests must notice more than half of them, so add tests where the old ones do not reach that code.`,
  review: `This spec is judged by its checks and a review, and needs no new test. ${OLD_TESTS}`,
};

const MENDS: Partial<Record<Proof['verdict'], string>> = {
  'nothing-fails-without':
    'Add a test that the checks run, and that asserts what the spec asks for, so that it fails on the old code.',
  'only-fails-to-load': 'Add a test that calls the new code and asserts its exact results.',
  'faults-missed':
    'Each missed fault is an edit to your code after which all tests still passed. Add assertions that would fail on it. Mend any real bug that this shows, but do not reshape the code to dodge a fault, and never assert on source text.',
  'cannot-fail':
    'Make that check fail when a test fails: look for `|| true`, a pipe or a swallowed exit code. If it was so before your work, leave it and say so.',
};

const MEND_SILENCED =
  'Put each old test that is named back as it was, and make it pass. Where the spec demands that it changes, keep your change and say why in your summary.';

const LABELS = { good: 'Good: ', bad: 'Bad: ', note: '' };

/** All that a proof found, for a worker. */
export function reportProof(proof: Proof): string {
  const { reason, lines } = describeProof(proof, 20);
  return sections(reason, lines.map(({ tone, text }) => `- ${LABELS[tone]}${text}`).join('\n'));
}

/** The answer to `finish_spec` when the checks pass and the proof does not hold. */
export function askForProof(proof: Proof): string {
  return sections(
    'Not accepted yet. The checks pass, but the proof does not hold.',
    reportProof(proof),
    MENDS[proof.verdict],
    Boolean(proof.silenced?.count) && MEND_SILENCED,
    'Then call finish_spec again: "done", or "blocked" if this shows that the spec cannot be met. Your summary is kept, so in the next say only what you have changed since, and why anything stays as it is. Whatever is still unproven then is shown to the owner as a reason not to merge.',
  );
}
