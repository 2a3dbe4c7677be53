import { SAMPLE_SPEC } from '@citadel/test-kit';
import { specDigest } from '@citadel/spec-store';
import { isAsShown } from '../src/decisions/approve';
import { decideMerge } from '../src/decisions/merge';
import { chooseForRoutine, chooseForRunAll, decideRun } from '../src/decisions/run';
import { decideUndo } from '../src/decisions/undo';

function facts({ spec: changes = {}, job, evidence }: any = {}): any {
  const spec = { ...SAMPLE_SPEC, id: 's1', status: 'approved', revision: 1, ...changes };
  return {
    spec,
    specs: [spec],
    job: job && {
      specId: 's1',
      work: { digest: specDigest(spec), branch: 'citadel-job/s1' },
      ...job,
    },
    evidence: evidence && { revision: 1, checks: [], commit: 'c1', outcome: 'passed', ...evidence },
  };
}

const passed = { spec: { status: 'executing' }, job: { state: 'passed' }, evidence: {} };
const failed = { job: { state: 'kept' }, evidence: { outcome: 'checks-failed' } };

test.each([
  ['merge', passed, {}],
  ['work-changed', passed, { seen: 'c0' }],
  ['busy', { ...passed, job: { state: 'running' } }, {}],
  ['no-work', { evidence: { ending: { how: 'discarded' } } }, {}],
  ['evidence-lost', { ...passed, evidence: undefined }, {}],
  ['no-change', { ...failed, evidence: { outcome: 'no-changes', commit: undefined } }, {}],
  ['not-passed', failed, {}],
  ['merge', failed, { anyway: true }],
  ['withdrawn', { ...failed, spec: { status: 'rejected' } }, { anyway: true }],
  ['base-undone', { ...passed, spec: { status: 'executing', after: ['s0'] } }, {}],
  [
    'off-limits',
    {
      ...passed,
      evidence: {
        changes: {
          files: [{ path: 'own' }],
          outsideSpec: [],
          checkScripts: [],
          citadelConfig: [],
        },
      },
    },
    {},
  ],
])('a merge is decided as %s', (outcome, given, wish) => {
  const isOffLimits = (path) => path === 'own';
  expect(decideMerge(facts(given), { ...wish, isOffLimits }).outcome).toBe(outcome);
});

test.each([
  ['run', {}, false],
  ['run', failed, false],
  [
    'awaits-merge',
    { ...passed, evidence: { review: { outcome: 'reviewed', verdicts: [] } } },
    false,
  ],
  ['run', { ...passed, evidence: { review: { outcome: 'failed' } } }, false],
  ['run', passed, true],
  ['busy', { job: { state: 'queued' } }, true],
  ['not-approved', { spec: { status: 'executing' } }, true],
  ['cycle', { spec: { after: ['s1'] } }, false],
])('an order is decided as %s', (outcome, given, hasNews) => {
  expect(decideRun(facts(given), { hasNews }).outcome).toBe(outcome);
});

test('running all leaves out what is queued, discarded or undone', () => {
  const ended = (how) => facts({ evidence: { ending: { how } } });
  const all = [
    facts(),
    facts(failed),
    facts({ job: { state: 'queued' } }),
    ended('discarded'),
    ended('undone'),
  ];
  expect(chooseForRunAll(all)).toEqual({ run: all.slice(0, 2), thrownOut: all.slice(3) });
});

test('running all leaves a parked job its question, and a routine takes up no work that has ended', () => {
  const kept = (outcome, job = {}) =>
    facts({ job: { state: 'kept', ...job }, evidence: { outcome } });
  const revised = kept('failed', { work: { digest: 'older' } });
  const parked = kept('stopped', { wait: { stage: 'parked' } });
  const all = [facts(), revised, kept('failed'), kept('stopped'), kept('interrupted'), parked];
  expect(chooseForRunAll(all).run).toEqual(all.slice(0, -1));
  expect(chooseForRoutine(all)).toEqual(all.slice(0, 2));
});

test('only the merge that was shown can be undone', () => {
  const merged = facts({
    spec: { status: 'done' },
    evidence: { ending: { how: 'merged', commit: 'm' } },
  });
  const outcomes = [
    decideUndo(merged),
    decideUndo(merged, 'older'),
    decideUndo(facts()),
    decideUndo(facts({ spec: { status: 'done' } })),
  ];
  expect(outcomes.map(({ outcome }) => outcome)).toEqual([
    'undo',
    'merged-again',
    'not-done',
    'not-merged',
  ]);
});

test('with no card, only a first draft counts as seen', () => {
  const [first, second] = [1, 2].map(
    (revision) => facts({ spec: { status: 'draft', revision } }).spec,
  );
  expect([isAsShown(first, undefined), isAsShown(second, undefined)]).toEqual([true, false]);
  expect([isAsShown(second, specDigest(first)), isAsShown(second, specDigest(second))]).toEqual([
    false,
    true,
  ]);
});
