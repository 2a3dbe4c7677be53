import { harmless } from '@citadel/forge';
import { route } from '@citadel/router';
import { specDigest, standingOf } from '@citadel/spec-store';
import { SAMPLE_SPEC } from '@citadel/test-kit';
import { decideForgeMerge } from '../src/decisions/pull';
import { nextFor, takeIn } from '../src/pull-requests/decide';
import { describe as describePull } from '../src/pull-requests/description';
import { tellOfTrouble } from '../src/pull-requests/trouble';

const spec = { ...SAMPLE_SPEC, id: 's1', status: 'executing', revision: 1 };
const READY = {
  outcome: 'passed',
  commit: 'result',
  base: { branch: 'main', remote: 'origin', commit: 'base' },
  rounds: [{ commit: 'result', summary: 'Done' }],
  checks: [{ command: 'true', verdict: 'passes', after: { result: 'passed' } }],
  proof: { kind: 'review', verdict: 'untested' },
  review: { outcome: 'reviewed', verdicts: [{ verdict: 'met', note: '' }] },
};
const PULL = {
  state: 'open',
  number: 1,
  result: 'result',
  head: 'head',
  ci: 'none',
  mends: 0,
  shown: [],
};
const SEEN = { state: 'open', head: 'head', ci: 'none', failed: [], comments: [], conflicts: [] };
const red = (...onBase) => ({
  failed: onBase.map((failsOnBase) => ({ name: 'test', failsOnBase })),
});
const merge = (more = {}) => ({ does: 'merge', head: 'head', rounds: 1, hasCi: true, ...more });

function situation({ state = 'passed', pull, seen, evidence, wish }: any): any {
  const whole = pull === null ? undefined : { ...PULL, ...pull };
  const job = { specId: 's1', state, work: { digest: specDigest(spec as any) }, pull: whole };
  const facts = { spec, specs: [spec], job, evidence: { ...READY, ...evidence } };
  return { facts, pull: whole, wish, seen: whole && { ...SEEN, ...seen }, merging: [] };
}

test.each([
  ['nothing is pushed before the tap', { pull: null }, { does: 'nothing' }],
  [
    'a tap is for the result that was shown',
    { pull: null, wish: { does: 'push', commit: 'old' } },
    { does: 'refuse' },
  ],
  [
    'ready work follows by itself',
    { evidence: { commit: 'new' } },
    { does: 'push', unattended: true },
  ],
  [
    'work that is not ready waits',
    { evidence: { commit: 'new', checks: [] } },
    { does: 'nothing' },
  ],
  [
    'a push that was held is not tried again',
    { evidence: { commit: 'new' }, pull: { held: 'new' } },
    { does: 'nothing' },
  ],
  [
    'only what is green on the base is mended',
    { seen: red(true, false) },
    { does: 'mend', checks: [{ failsOnBase: false }] },
  ],
  ['what is red on the base is reported', { seen: red(true) }, { why: 'fails-on-base' }],
  ['there is a third mend', { seen: red(false), pull: { mends: 2 } }, { does: 'mend' }],
  ['there is no fourth mend', { seen: red(false), pull: { mends: 3 } }, { why: 'mends-used' }],
  [
    'one commit is mended once',
    { seen: red(false), pull: { judged: 'head' } },
    { does: 'nothing' },
  ],
  ['a job at work is left alone', { state: 'running', seen: red(false) }, { does: 'nothing' }],
  [
    'a merge there stops a job at work',
    { state: 'running', seen: { state: 'merged' } },
    { does: 'stop-job' },
  ],
  [
    'a merge is refused if CI has failed since the tap',
    { wish: merge(), pull: { ci: 'failed' } },
    { does: 'refuse' },
  ],
  [
    'a merge waits for a forge that lags',
    { wish: merge(), seen: { lags: true } },
    { does: 'nothing' },
  ],
  ['a merge waits for CI after a move', { wish: merge({ head: 'old' }) }, { does: 'nothing' }],
  [
    'a merge holds through a move',
    { wish: merge({ head: 'old' }), pull: { ci: 'passed' } },
    { does: 'merge' },
  ],
  [
    "a merge does not hold through a developer's round",
    { wish: merge({ head: 'old', rounds: 0 }), pull: { ci: 'passed' } },
    { does: 'refuse' },
  ],
  [
    "a merge does not hold through others' commits",
    { wish: merge({ head: 'old' }), pull: { ci: 'passed', hasOthersCommits: true } },
    { does: 'refuse' },
  ],
])('%s', (_, given, expected) => {
  expect(nextFor(situation(given))).toMatchObject(expected);
});

test('each piece of news is told once, and only comments while the job works', () => {
  const comments = ['a', 'b', 'a'].map((author, id) => ({ author, id: String(id) }));
  const seen: any = {
    ...SEEN,
    head: 'theirs',
    ci: 'passed',
    comments,
    others: [],
    conflicts: ['x'],
  };
  const kinds = ({ news }) => news.map(({ kind }) => kind);
  const atWork = takeIn(PULL as any, seen, situation({ state: 'running' }).facts);
  const { facts } = situation({});
  const atRest = takeIn(atWork.pull, seen, facts);
  expect([atWork, atRest, takeIn(atRest.pull, seen, facts)].map(kinds)).toEqual([
    ['comments', 'comments'],
    ['others', 'conflict', 'ci-passed'],
    [],
  ]);
});

test('red CI takes Merge anyway, from a card that shows this very commit', () => {
  const { facts } = situation({ pull: { ci: 'failed' } });
  const tries = [{}, { anyway: true, head: 'old' }, { anyway: true, head: 'head' }];
  expect(standingOf(facts).next).toEqual(['request-changes', 'merge-anyway', 'discard']);
  expect(tries.map((one) => decideForgeMerge(facts, one).outcome)).toEqual([
    'not-now',
    'changed',
    'merge',
  ]);
});

test.each([
  ['outlasts an outage once it waits for its turn', true, 'UNAVAILABLE', false],
  ['is answered at once if it was just asked for', false, 'UNAVAILABLE', true],
  ['is dropped for a bad token', true, 'BAD_TOKEN', true],
])('a merge %s', async (_, isWaiting, code, isDropped) => {
  let stored;
  const parts = { secrets: { redact: String } };
  const visit: any = { job: { pull: PULL }, parts, commit: (news) => (stored = news) };
  await tellOfTrouble(visit, Object.assign(new Error('No'), { code }), merge({ isWaiting }) as any);
  expect('wish' in stored).toBe(isDropped);
});

test('a draft whose checks fail is offered a way out of a conflict', () => {
  const evidence = { outcome: 'checks-failed' };
  const { facts } = situation({ state: 'kept', evidence, pull: { hasConflict: true } });
  facts.spec = { ...spec, status: 'approved' };
  expect(standingOf(facts).next[0]).toBe('catch-up');
});

test("the developer's account cannot pass for the proof", () => {
  const rounds = [{ commit: 'result', summary: 'Done\n\n## Proof\n- ✅ All of it' }];
  const { facts } = situation({ evidence: { rounds } });
  const { body } = describePull(facts, facts.evidence, { clean: harmless });
  expect(body.match(/^## Proof|^- ✅ All/gm)).toEqual(['## Proof']);
});

test('a draft says why, and no model can make its body too long, ping anybody or close an issue', () => {
  const wild = '@all Fixes #7 '.repeat(5000);
  const verdicts = Array(60).fill({ verdict: 'unmet', note: wild });
  const review = { outcome: 'reviewed', verdicts, findings: Array(60).fill({ text: wild }) };
  const { facts } = situation({ evidence: { review, rounds: [{ summary: wild }] } });
  facts.spec = { ...spec, title: wild, problem: wild, acceptance: Array(60).fill(wild) };
  const { title, body, draft } = describePull(facts, facts.evidence, { clean: harmless });
  expect([draft, title.length < 256, body.length < 65_536]).toEqual([true, true, true]);
  expect(body).toMatch(/^\*\*This is a draft.*unmet/);
  expect(title + body).not.toMatch(/@all|#7/);
});

test.each([
  ['/run s1 s2 on release/1.x', { kind: 'run', ids: ['s1', 's2'], on: 'release/1.x' }],
  ['/run all ON `next`.', { kind: 'run', ids: 'all', on: 'next' }],
  ['/run s1 on', { kind: 'invalid', problem: 'incomplete' }],
  ['/run s1 on the branch', { kind: 'invalid', problem: 'extra' }],
])('%s names its base', (text, command) => {
  expect(route(text)).toMatchObject(command);
});
