import { specDigest, standingOf } from '@citadel/spec-store';
import { SAMPLE_SPEC } from '@citadel/test-kit';
import { mergedTogetherCard } from '../src/cards/merge-cards';
import { decidePlanApproval } from '../src/decisions/approve';
import { chooseForMerge } from '../src/decisions/merge';
import { nextForPlan } from '../src/job-queue/plan';
import { schedule } from '../src/job-queue/schedule';

const READY = {
  outcome: 'passed',
  revision: 1,
  checks: [{ after: { result: 'passed' } }],
  proof: { verdict: 'proven' },
  review: { outcome: 'reviewed', verdicts: [{ verdict: 'met' }] },
};
const on = (...ids: string[]) => ({
  base: { stack: { results: ids.map((specId) => ({ specId, commit: specId })) } },
});

/** The facts of specs with jobs, by id. A result's commit is its spec's id. */
function plan(given: Record<string, any>): any[] {
  const specs = Object.entries(given).map(([id, { after, state = 'passed', status }]) => {
    const usual = state === 'passed' || state === 'running' ? 'executing' : 'approved';
    return {
      ...SAMPLE_SPEC,
      id,
      after,
      revision: 1,
      changedBy: 'citadel',
      status: status ?? usual,
    };
  });
  const others = new Map(
    specs.map((spec: any) => {
      const { state = 'passed', job, evidence } = given[spec.id];
      const digest = specDigest(spec);
      const row = { specId: spec.id, state, digest, work: { digest, branch: 'job' }, ...job };
      const result = state === 'queued' ? undefined : { ...READY, commit: spec.id, ...evidence };
      return [spec.id, { job: state === 'none' ? undefined : row, evidence: result }];
    }),
  );
  return specs.map((spec) => ({ ...others.get(spec.id), spec, specs, others }));
}

const UNMET = { review: { outcome: 'reviewed', verdicts: [{ verdict: 'unmet' }] } };
const PARKED = { wait: { stage: 'parked', reason: 'Which one?' } };
const PAUSED = { wait: { stage: 'paused', reason: 'A limit.' } };
const none = (status: string, how?: string) => ({
  state: 'none',
  status,
  evidence: { ending: { how } },
});

test.each([
  ['is ready', {}, 'queued', 'ready', 'starts', 'stay'],
  ['has changed', { evidence: { commit: 'new' } }, 'queued', 'base-changed', 'both', 'stay'],
  ['is merged', none('done', 'merged'), 'queued', 'ready', 'starts', 'stay'],
  ['was done by hand', none('done', 'discarded'), 'queued', 'base-changed', 'both', 'stay'],
  ['is running', { state: 'running' }, 'queued', 'base-changed', 'none', 'stay'],
  ['is paused', { state: 'running', job: PAUSED }, 'queued', 'base-changed', 'none', 'stay'],
  ['is being merged', { state: 'merging' }, 'queued', 'ready', 'none', 'stay'],
  [
    'is being undone',
    { ...none('done', 'undone'), state: 'undoing' },
    'queued',
    'base-changed',
    'none',
    'stay',
  ],
  ['is parked', { state: 'running', job: PARKED }, 'held', 'base-undone', 'none', 'report'],
  ['has an objection', { evidence: UNMET }, 'held', 'base-undone', 'none', 'report'],
  [
    'failed',
    { state: 'kept', evidence: { outcome: 'failed' } },
    'held',
    'base-undone',
    'none',
    'report',
  ],
  ['is discarded', none('approved', 'discarded'), 'held', 'base-undone', 'none', 'report'],
  ['is rejected', none('rejected'), 'held', 'base-undone', 'none', 'report'],
])('above a spec that %s', (_, a, ofQueued, ofPassed, action, next) => {
  const facts = plan({
    a,
    queued: { after: ['a'], state: 'queued' },
    passed: { after: ['a'], evidence: on('a') },
  });
  const { start, move } = schedule(
    facts.flatMap(({ job }) => job ?? []),
    facts,
    9,
  );
  expect(facts.slice(1).map((one) => standingOf(one).stage)).toEqual([ofQueued, ofPassed]);
  expect([...start, ...move].map(({ specId }) => specId)).toEqual(
    { starts: ['queued'], both: ['queued', 'passed'], none: [] }[action],
  );
  expect(nextForPlan({ phase: 'at-work' }, facts)).toBe(next);
});

test('a wait is traced to its cause, and a cycle or a result for another branch holds a job up', () => {
  const reasons = (given) => plan(given).map((facts) => standingOf(facts).reason);
  const queued = (id: string, job = {}) => ({ after: [id], state: 'queued', job });
  expect(reasons({ a: none('rejected'), b: queued('a'), c: queued('b') })[2]).toBe(
    'It needs a first.',
  );
  expect(reasons({ a: queued('b'), b: queued('a') })).not.toContain(undefined);
  const elsewhere = { a: { job: { branch: 'main' } }, b: queued('a', { branch: 'other' }) };
  expect(reasons(elsewhere)[1]).toBe('It needs a first.');
});

test('a job that was only moved onto a result leaves it when that fails, or comes to need the job', () => {
  const b = { job: { alsoAfter: ['a'] }, evidence: on('a') };
  const moved = (a) => {
    const facts = plan({ a, b });
    return schedule([facts[1].job], facts, 0).move.length > 0;
  };
  const all = [{}, { state: 'running' }, none('rejected'), { after: ['b'], state: 'queued' }];
  expect(all.map(moved)).toEqual([false, false, true, true]);
});

test('a move that the owner stopped is not ordered again, and a reported plan reopens with its work', () => {
  const stopped = plan({ a: {}, b: { after: ['a'], job: { move: 'stopped' } } });
  expect(schedule([stopped[1].job], stopped, 1).move).toEqual([]);
  const next = (a) =>
    nextForPlan({ phase: 'reported' }, plan({ a, b: { after: ['a'], state: 'queued' } }));
  expect([next({ evidence: UNMET }), next({ state: 'running' })]).toEqual(['stay', 'reopen']);
  expect(nextForPlan({ phase: 'reported' }, stopped)).toBe('close');
});

test('merging all takes what is ready, lowest first, and a card can name more', () => {
  const facts = plan({
    b: { after: ['a'], evidence: on('a') },
    a: {},
    doubtful: { evidence: { checks: [] } },
    c: { after: ['doubtful'], evidence: on('doubtful') },
  });
  function choose(seen?: Map<string, string>) {
    const { merge, leftOut } = chooseForMerge(facts, { seen, isOffLimits: () => false });
    return [merge.map(({ specId }) => specId), leftOut.map(({ why }) => why.outcome)];
  }
  expect(choose()).toEqual([
    ['a', 'b'],
    ['not-ready', 'stands-on'],
  ]);
  const seen = new Map(Object.entries({ a: 'older', b: 'b', doubtful: 'doubtful', c: 'c' }));
  expect(choose(seen)).toEqual([
    ['doubtful', 'c'],
    ['work-changed', 'stands-on'],
  ]);
});

test('after a combination has failed, the card names the spec at fault and offers the rest', () => {
  const results = [
    { outcome: 'held-back', by: 'b' },
    { outcome: 'checks-failed', checks: [] },
    { outcome: 'base-not-merged', specIds: ['b'] },
  ];
  const tried: any = plan({ a: {}, b: {}, c: {} }).map(({ spec }, at) => ({
    spec,
    commit: spec.id,
    result: results[at],
  }));
  const { text, buttons }: any = mergedTogetherCard({ served: [] } as any, tried, []);
  expect(text.text).toMatch(/Nothing was merged[^]*b .*: The checks fail.*\nc .*: It stands on b/);
  expect(buttons).toMatchObject([
    [{ label: 'Merge the rest (1)', action: { intent: { results: [{ id: 'a', seen: 'a' }] } } }],
  ]);
});

test('a plan is approved without what was rejected, and not at all once a text has changed', () => {
  const { specs } = plan({ a: none('draft'), b: none('rejected') })[0];
  const shown = specs.map((spec) => ({ id: spec.id, seen: specDigest(spec) }));
  expect(decidePlanApproval(specs, shown)).toEqual({
    outcome: 'approve',
    approve: [specs[0]],
    closed: ['b'],
  });
  const revised = [specs[0], { ...specs[1], title: 'Another' }];
  expect(decidePlanApproval(revised, shown)).toEqual({ outcome: 'revised', ids: ['b'] });
});
