import { isReadyToMerge, specDigest, standingOf, whyNotReady } from '../src';
import { STORED } from './fixtures';

const check = (result = 'passed', verdict = 'fixed') => ({
  command: 'npm test',
  verdict,
  after: { result },
});
const review = (verdicts: string[], ...severities: string[]) => ({
  outcome: 'reviewed',
  verdicts: verdicts.map((verdict) => ({ verdict })),
  findings: severities.map((severity) => ({ severity, text: 'Mind this.' })),
});
const changes = (flags: object) => ({
  outsideSpec: ['a'],
  checkScripts: [],
  citadelConfig: [],
  ...flags,
});
const READY: any = {
  outcome: 'passed',
  checks: [check()],
  proof: { kind: 'new-tests', verdict: 'proven' },
  review: review(['met']),
};

test.each([
  ['is proven', {}],
  ['needs only a review', { proof: { kind: 'review', verdict: 'untested' } }],
  ['has a note from the reviewer', { review: review(['met'], 'note') }],
  ['changes a file that the spec does not list', { changes: changes({}) }],
  ['changes a check script that the spec lists', { changes: changes({ checkScripts: ['b'] }) }],
])('a result that %s is ready', (_, change) => {
  expect(whyNotReady({ ...READY, ...change })).toBeUndefined();
  expect(isReadyToMerge({ ...READY, ...change })).toBe(true);
});

test.each([
  ['The job was stopped.', { outcome: 'stopped', reason: 'The job was stopped.' }],
  ['Nothing was checked', { checks: [] }],
  ['`npm test`: was already failing.', { checks: [check(), check('failed', 'already-failing')] }],
  ['`npm test`: could not run.', { checks: [check('could-not-run', 'could-not-run')] }],
  ['`npm test`: ', { checks: [check('passed', 'flaky')] }],
  [
    'although a test fails',
    { checks: [{ ...check(), after: { result: 'passed', tests: { failed: 1 } } }] },
  ],
  ['No check covers', { plan: { unchecked: ['web'] } }],
  ['with the branch as it has moved', { combination: { checks: [{ blocks: true }] } }],
  ['have not been put to the proof', { proof: undefined }],
  ['No test fails without the change.', { proof: { verdict: 'nothing-fails-without' } }],
  ['An old test', { proof: { verdict: 'silenced', silenced: { count: 1, first: [] } } }],
  ['Could not tell. It hangs.', { proof: { verdict: 'could-not-tell', obstacle: 'It hangs.' } }],
  ['does not list: a', { changes: changes({ checkScripts: ['a'] }) }],
  ['does not list: a', { changes: changes({ citadelConfig: ['a'] }) }],
  ['The review gave no verdict.', { review: undefined }],
  ['The review failed.', { review: { outcome: 'failed' } }],
  ['The review found a blocker.', { review: review(['met'], 'note', 'blocker') }],
  ['The review found criteria 1, 3 unmet.', { review: review(['unmet', 'met', 'unmet']) }],
  ['The review could not confirm criterion 2.', { review: review(['met', 'unclear']) }],
])('a result is not ready, and says: %s', (reason, change) => {
  expect(whyNotReady({ ...READY, ...change })).toContain(reason);
  expect(isReadyToMerge({ ...READY, ...change })).toBe(false);
});

test('the standing gives the reason, and offers a review again only where none came about', () => {
  const spec: any = { ...STORED, status: 'executing', revision: 1 };
  const job = { specId: spec.id, state: 'passed', work: { digest: specDigest(spec) } } as const;
  const standing = (given) =>
    standingOf({ spec, specs: [spec], job, evidence: { ...READY, review: given } });
  expect(standing(review(['met']))).toMatchObject({ stage: 'ready', reason: undefined });
  expect(standing({ outcome: 'failed' })).toMatchObject({
    stage: 'doubtful',
    reason: 'The review failed.',
    next: ['review', 'merge', 'request-changes', 'discard'],
  });
  expect(standing(review(['unmet'])).next).not.toContain('review');
});
