import { specDigest } from '@citadel/spec-store';
import { SAMPLE_SPEC } from '@citadel/test-kit';
import { resultCard } from '../../src/cards/result-card';

const many = (length: number, make) => Array.from({ length }, (_, at) => make(at + 1));
const LONG = 'A request that comes after the limit was reached gets the status 429 and a header';

const check = (at: number, result = 'passed') => ({
  command: `npm run check-${at}`,
  verdict: result === 'passed' ? 'passed-all-along' : 'broken',
  blocks: result !== 'passed',
  after: { result, output: many(80, (line) => `Error ${line}: wrong`).join('\n') },
});
const review = (verdict = 'met', findings = []) => ({
  outcome: 'reviewed',
  verdicts: many(10, (at) => ({
    criterion: `${at}. ${LONG}`,
    verdict,
    note: LONG,
    file: 'src/limit.js',
    line: at,
  })),
  findings,
  summary: LONG,
});
const PROOF = {
  kind: 'new-tests',
  verdict: 'proven',
  failsWithout: { count: 9, first: many(9, (at) => ({ name: `${at}. ${LONG}`, how: 'fails' })) },
  faults: {
    noticed: 7,
    missed: [{ file: 'src/price.js', line: 12, from: '>=', to: '>' }],
    otherLanguages: [],
  },
  silenced: { count: 0, first: [] },
};
const files = many(30, (at) => ({
  path: `src/module-${at}.js`,
  status: 'modified',
  added: 9,
  removed: 2,
}));

/** The card of a large job, and its lines on a phone, where a folded quote takes three. */
function cardOf(change: object = {}) {
  const evidence: any = {
    outcome: 'passed',
    summary: LONG.repeat(20),
    base: { branch: 'main', commit: 'a' },
    commit: 'b',
    checks: many(5, check),
    proof: PROOF,
    review: review(),
    changes: {
      files,
      outsideSpec: files.map(({ path }) => path),
      unchanged: [],
      checkScripts: [],
      citadelConfig: [],
    },
    durationMs: 48_000,
    costUsd: 0.31,
    ...change,
  };
  const [status, state] =
    evidence.outcome === 'passed' ? ['executing', 'passed'] : ['approved', 'kept'];
  const spec: any = { ...SAMPLE_SPEC, id: 'k3v9x2qa', revision: 1, status };
  const job: any = { state, work: { digest: specDigest(spec) } };
  const project: any = {
    dir: '/shop',
    name: 'shop',
    served: [1],
    worker: () => ({ model: 'opus' }),
  };
  const card = resultCard(project, { spec, specs: [spec], job, evidence });
  const { text, entities } = card.text as any;
  const labels = card.buttons.flat().map(({ label }) => label);
  const { offset, length } = entities.find(({ type }) => type === 'expandable_blockquote');
  const open = `${text.slice(0, offset)}1\n2\n3${text.slice(offset + length)}`;
  const rows = open.split('\n');
  const height = rows.reduce((sum, row) => sum + Math.max(1, Math.ceil([...row].length / 40)), 0);
  return { text, labels, open, rows, height, folded: text.slice(offset, offset + length) };
}

test('a large result that is ready shows its proof, and folds what is fine', () => {
  const { rows, open, folded, height, text } = cardOf();
  expect(rows[0]).toBe('🏁 Ready to merge · k3v9x2qa');
  for (const words of [
    '5 checks pass',
    'Fails without the change: "1. A request',
    'Tests noticed 7 of 8 deliberate faults. Missed: src/price.js:12, >= to >',
    'Review: 10 of 10 criteria met',
    '30 files, +270 −60',
  ]) {
    expect(open).toContain(words);
  }
  expect(folded).toMatch(/check-5: passed all along[^]*: met \(src\/limit.js:10\)/);
  expect(height).toBeLessThanOrEqual(25);
  expect(text.length).toBeLessThan(4096);
});

const blocker = { severity: 'blocker', text: 'The key is logged.', file: 'src/limit.js', line: 3 };
const silenced = { count: 1, first: [{ name: 'rounds down', file: 'a.test.js', how: 'gone' }] };

test.each([
  [
    'The review found a blocker.',
    'The key is logged. (src/limit.js:3)',
    { review: review('met', [blocker]) },
  ],
  [
    'The review found 20 blockers.',
    'The key is logged.',
    {
      review: review(
        'unmet',
        many(20, () => blocker),
      ),
    },
  ],
  [
    'An old test no longer passes as it was written.',
    '"rounds down" (a.test.js) is gone',
    { proof: { ...PROOF, verdict: 'silenced', silenced } },
  ],
  ['The review failed.', 'Overloaded', { review: { outcome: 'failed', reason: 'Overloaded' } }],
  [
    'Failing: all',
    'check-5: passed before, fails now',
    {
      outcome: 'checks-failed',
      reason: 'Failing: all',
      checks: many(5, (at) => check(at, 'failed')),
    },
  ],
])('under the title stands "%s", and the card is still one screen', (reason, shown, change) => {
  const { rows, open, height, text } = cardOf(change);
  expect(rows.slice(0, 3)).toEqual([expect.stringContaining('k3v9x2qa'), 'Add a cache', reason]);
  expect(text).not.toContain('Ready to merge');
  expect(open).toContain(shown);
  expect(height).toBeLessThanOrEqual(25);
  expect(text.length).toBeLessThan(4096);
});

test('a result that only a review judges says that it is untested', () => {
  const { open } = cardOf({ proof: { kind: 'review', verdict: 'untested' } });
  expect(open).toMatch(/Ready to merge[^]*Untested/);
});

test('a stronger model is offered for a failed check, but not for one that cannot work', () => {
  const labelsFor = (verdict: string) =>
    cardOf({ outcome: 'checks-failed', checks: [{ ...check(1, 'failed'), verdict }] }).labels;
  expect(labelsFor('broken')).toContain('Try at max effort');
  expect(labelsFor('cannot-work')).not.toContain('Try at max effort');
});
