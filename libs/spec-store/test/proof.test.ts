import { describeProof, type Proof, proofHolds } from '../src';

const BOUNDARY = { file: 'src/price.js', line: 12, from: '>=', to: '>' };
const PROVEN: Proof = {
  kind: 'new-tests',
  verdict: 'proven',
  failsWithout: { count: 1, first: [{ name: 'ten get a discount', how: 'fails' }] },
  faults: { noticed: 7, missed: [BOUNDARY], otherLanguages: [] },
  silenced: { count: 0, first: [] },
  durationMs: 1,
};

const linesOf = (changes: Partial<Proof>, most?: number) =>
  describeProof({ ...PROVEN, ...changes }, most).lines.map(({ text }) => text);

test('a proven change has a line for each step, and no reason', () => {
  expect(describeProof(PROVEN)).toEqual({
    lines: [
      { tone: 'good', text: 'Fails without the change: "ten get a discount"' },
      {
        tone: 'good',
        text: 'Tests noticed 7 of 8 deliberate faults. Missed: src/price.js:12, `>=` to `>`',
      },
      { tone: 'good', text: 'No old test was silenced.' },
    ],
  });
});

test.each<[Partial<Proof>, string]>([
  [{ verdict: 'nothing-fails-without' }, 'No test fails without the change.'],
  [
    { verdict: 'only-fails-to-load' },
    'Without the change the tests do not load, which proves nothing.',
  ],
  [{ verdict: 'faults-missed' }, 'The tests do not notice when the change is wrong.'],
  [
    { verdict: 'cannot-fail', cannotFail: 'npm test' },
    '`npm test` succeeds even when a test fails.',
  ],
  [{ verdict: 'could-not-tell', obstacle: 'No check\nran.' }, 'Could not tell. No check ran.'],
  [
    { verdict: 'silenced', silenced: { count: 2, first: [] } },
    '2 old tests no longer pass as they were written.',
  ],
  [
    { verdict: 'silenced', silenced: { count: 1, first: [{ name: 'a', how: 'edited' }] } },
    'An old test was rewritten.',
  ],
])('%j does not hold, and says why in one line', (changes, reason) => {
  const proof = { ...PROVEN, ...changes };
  expect(proofHolds(proof)).toBe(false);
  expect(describeProof(proof).reason).toBe(reason);
});

test('a change that only a review can judge holds, and is called untested', () => {
  const proof: Proof = { kind: 'review', verdict: 'untested', durationMs: 0 };
  expect(proofHolds(proof)).toBe(true);
  expect(describeProof(proof).lines[0].text).toMatch(/^Untested/);
});

test('long lists are cut, and say how much is left out', () => {
  const first = ['a', 'b'].map((name) => ({ name, file: 't.js', how: 'gone' as const }));
  const dropped = { ...BOUNDARY, from: 'save(\n  `x`)', to: '' };
  const faults = { noticed: 0, missed: [dropped, BOUNDARY], otherLanguages: [] };
  expect(linesOf({ faults, silenced: { count: 30, first } }, 1).slice(1)).toEqual([
    "Tests noticed 0 of 2 deliberate faults. Missed: src/price.js:12, `save( 'x')` dropped; and 1 more",
    'Old tests: "a" (t.js) is gone; and 29 more',
  ]);
});

test('where no fault was planted, the words say why', () => {
  const none = { noticed: 0, missed: [], otherLanguages: [] };
  expect(linesOf({ faults: none })[1]).toBe('The change has no place for a deliberate fault.');
  expect(linesOf({ faults: { ...none, otherLanguages: ['.rb'] } })[1]).toBe(
    'Deliberate faults cannot be planted in .rb files.',
  );
});
