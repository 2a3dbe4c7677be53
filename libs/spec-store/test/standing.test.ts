import { readJobs, specDigest, standingOf, whyEvidenceIsPast, writeJobs } from '../src';
import { scratchDir, writeFiles } from '@citadel/test-kit';

const SPEC = {
  id: 's1',
  title: 't',
  problem: 'p',
  approach: 'a',
  acceptance: ['x'],
  files: [],
  complexity: 'low',
  status: 'approved',
  revision: 1,
};
const PROVEN = {
  checks: [{ after: { result: 'passed' } }],
  proof: { verdict: 'proven' },
  review: { outcome: 'reviewed', verdicts: [{ verdict: 'met' }] },
};

function factsOf({ spec: changes = {}, job, evidence, others = [] }: any) {
  const spec: any = { ...SPEC, ...changes };
  return {
    spec,
    specs: [spec, ...others],
    job: job && { specId: 's1', work: { digest: specDigest(spec) }, ...job },
    evidence: evidence && { revision: 1, checks: [], commit: 'c', outcome: 'passed', ...evidence },
  };
}

const standing = (given: object) => standingOf(factsOf(given));

const executing = { status: 'executing' };
const passed = { spec: executing, job: { state: 'passed' } };

test.each([
  ['draft', 'approve', { spec: { status: 'draft' } }],
  ['approved', 'run', {}],
  ['executing', undefined, { spec: executing }],
  ['queued', 'stop', { job: { state: 'queued' }, evidence: { outcome: 'blocked' } }],
  ['running', 'stop', { spec: executing, job: { state: 'running' }, evidence: PROVEN }],
  ['paused', 'stop', { job: { state: 'running', wait: { stage: 'paused' } } }],
  ['parked', 'answer', { job: { state: 'kept', wait: { stage: 'parked' } } }],
  ['ready', 'merge', { ...passed, evidence: PROVEN }],
  ['doubtful', 'merge', { ...passed, evidence: { ...PROVEN, checks: [] } }],
  [
    'conflict',
    'catch-up',
    { spec: executing, job: { state: 'passed', obstacle: 'conflict' }, evidence: PROVEN },
  ],
  [
    'fails-combined',
    'catch-up',
    { spec: executing, job: { state: 'passed', obstacle: 'checks-failed' }, evidence: PROVEN },
  ],
  [
    'base-undone',
    'request-changes',
    {
      ...passed,
      spec: { ...executing, after: ['s0'] },
      evidence: PROVEN,
      others: [{ ...SPEC, id: 's0' }],
    },
  ],
  ['blocked', 'run', { job: { state: 'kept' }, evidence: { outcome: 'blocked' } }],
  ['interrupted', 'run', { job: { state: 'kept' }, evidence: { outcome: 'running' } }],
  ['merged', 'undo', { spec: { status: 'done' }, evidence: { ending: { how: 'merged' } } }],
  ['done', undefined, { spec: { status: 'done' }, evidence: { ending: { how: 'undone' } } }],
  ['discarded', 'run', { evidence: { ending: { how: 'discarded' } } }],
  ['approved', 'run', { spec: { revision: 2 }, evidence: { ending: { how: 'discarded' } } }],
])('a spec stands as %s, and its next step is %s', (stage, step, facts) => {
  const found = standing(facts);
  expect([found.stage, found.next[0]]).toEqual([stage, step]);
});

test('work on another text, or on a closed spec, can be discarded and not merged', () => {
  const revised = standing({ job: { state: 'kept', work: { digest: 'old' } }, evidence: PROVEN });
  expect(revised).toMatchObject({
    outdatedWork: 'revised',
    next: ['run', 'revise', 'reject', 'discard'],
  });
  const closed = standing({ ...passed, spec: { status: 'done' }, evidence: PROVEN });
  expect(closed).toMatchObject({ stage: 'done', outdatedWork: 'withdrawn', next: ['discard'] });
});

test('failed checks can be waived only where there is a commit', () => {
  const steps = (commit) =>
    standing({ job: { state: 'kept' }, evidence: { outcome: 'checks-failed', commit } }).next;
  expect(steps('c')).toContain('merge-anyway');
  expect(steps(undefined)).not.toContain('merge-anyway');
});

test('published jobs are read back, and a damaged file is named', async () => {
  const dir = `${scratchDir()}/state`;
  expect(await readJobs(dir)).toBeUndefined();
  await writeJobs(dir, [{ specId: 's1', state: 'queued' }]);
  expect(await readJobs(dir)).toEqual([{ specId: 's1', state: 'queued' }]);
  writeFiles(dir, { 'jobs.json': '{}' });
  await expect(readJobs(dir)).rejects.toThrow('jobs.json cannot be read');
});

const done = { status: 'done' };
const blocked = { outcome: 'blocked', base: {} };
const ended = (how: string) => ({ base: {}, ending: { how } });

test.each([
  [undefined, { ...passed, evidence: PROVEN }],
  [undefined, { job: { state: 'kept' }, evidence: blocked }],
  [undefined, { spec: done, evidence: ended('merged-anyway') }],
  [undefined, { spec: done, evidence: {} }],
  ['discarded', { job: { state: 'queued' }, evidence: ended('discarded') }],
  ['undone', { evidence: ended('undone') }],
  ['revision 1', { spec: { status: 'draft', revision: 2 }, evidence: blocked }],
  ['not over', { spec: executing, job: { state: 'running' }, evidence: PROVEN }],
  ['not merged', { spec: { status: 'rejected' }, job: { state: 'kept' }, evidence: blocked }],
  ['not merged', { spec: done, evidence: blocked }],
])('evidence is past unless its result waits or has landed (%#: %s)', (words, given) => {
  expect(whyEvidenceIsPast(factsOf(given))).toEqual(words && expect.stringContaining(words));
});
