import { isReadyToMerge, readEvidenceDiff, whyNotReady } from '@citadel/spec-store';
import {
  apiError,
  citadelTool,
  finishSpec,
  scratchDir,
  scratchRepository,
  tool,
  writeFiles,
} from '@citadel/test-kit';
import { mergeJob, runJob } from '../src';
import { finishedJob, read, runWith, setUp, type Work } from './fixture';

const bash = (command: string) => tool('Bash', { command });
const MET = [1, 2].map((criterion) => ({ criterion, verdict: 'met' }));
const BLOCKER = { severity: 'blocker', text: 'It leaks the key.', file: 'answer', line: 1 };
const submit = (...findings: object[]) => citadelTool('submit_review', { verdicts: MET, findings });
const OBJECTS = 'What the reviewer objects to';

describe('the review', () => {
  /** A job whose developer writes 2, and whose reviewer objects to anything but 22. */
  async function objectedTo() {
    const { dir, git } = scratchRepository({ answer: '1\n' });
    const job = await setUp(dir, { checks: ['grep 2 answer'] });
    const { model } = job;
    model.on('Implement spec', bash('echo 2 > answer'), finishSpec('The first.'));
    model.on('Review the result', ({ prompt }) =>
      prompt.includes('+22') ? submit() : submit(BLOCKER),
    );
    const prompts = (words: string) =>
      model.requests
        .filter(({ prompt, turn }) => turn === 0 && prompt.includes(words))
        .map(({ prompt }) => prompt);
    return { ...job, dir, git, prompts };
  }

  test('sends a blocker back, and the mended work is checked and reviewed afresh', async () => {
    const { order, host, model, prompts } = await objectedTo();
    model.on(OBJECTS, bash('echo 22 > answer'), finishSpec());
    const { evidence } = await runJob(order, host);
    expect(whyNotReady(evidence)).toBeUndefined();
    expect(evidence.checks[0]?.after.output).toBe('22\n');
    expect(prompts(OBJECTS)).toEqual([
      expect.stringContaining('Blocker (answer:1): It leaks the key.'),
    ]);
    expect(prompts('Review the result')[1]).toMatch(/Untested[^]*earlier review[^]*It leaks/);
  });

  test('goes back once for each request, also when a stop comes between', async () => {
    const { order, host, model, prompts, stop } = await objectedTo();
    const asked = { ...order, followUp: 'Be brief' };
    model.on(
      OBJECTS,
      bash('echo 23 > answer'),
      () => (stop.abort(), new Promise<never>(() => undefined)),
    );
    expect(await runJob(asked, host)).toMatchObject({ outcome: 'stopped' });

    const again = { ...host, signal: undefined };
    model.on(OBJECTS, finishSpec());
    const resumed = await runJob(asked, again);
    expect(whyNotReady(resumed.evidence)).toBe('The review found a blocker.');
    expect([prompts(OBJECTS).length, prompts('Review the result').length]).toEqual([2, 2]);

    // The request itself, and the review sent back. Work that has not changed keeps its review.
    const next = await runJob({ ...order, followUp: 'Look again' }, again);
    expect(whyNotReady(next.evidence)).toBe('The review found a blocker.');
    expect([prompts(OBJECTS).length, prompts('Review the result').length]).toEqual([4, 3]);
  });

  async function expectFirstResult(
    { order, host, dir, git, copy },
    { outcome, evidence },
    setback,
  ) {
    expect([outcome, whyNotReady(evidence)]).toEqual(['passed', 'The review found a blocker.']);
    expect(evidence).toMatchObject({
      summary: 'The first.',
      setback: expect.stringContaining(setback),
      checks: [{ verdict: 'fixed' }],
    });
    expect(await readEvidenceDiff(order.stateDir, order.spec.id)).toContain('+2\n');
    expect([git('show', `${evidence.branch}:answer`), read(copy, 'answer')]).toEqual([
      '2',
      'half\n',
    ]);
    await mergeJob(order, { commit: evidence.commit! }, host);
    expect(read(dir, 'answer')).toBe('2\n');
  }

  test.each([
    ['runs out of turns', Array(4).fill(bash('true')), 'limit of turns'],
    ['is refused by the API', [apiError(401)], ''],
  ])('keeps the result that passed when the second round %s', async (_, steps, setback) => {
    const job = await objectedTo();
    job.order.developer.settings.maxTurns = 3;
    job.model.on(OBJECTS, bash('echo half > answer'), ...steps);
    await expectFirstResult(job, await runJob(job.order, job.host), setback);
  });

  test.each([
    ['is blocked', [{ outcome: 'blocked', summary: 'No way.' }], 'No way.'],
    ['fails the checks', Array(4).fill({ summary: 'Broken.' }), 'Failing: grep 2 answer'],
  ])('keeps the result that passed when the second round %s', async (_, claims, setback) => {
    const job = await objectedTo();
    const rounds = [
      { answer: '2\n', claims: [{ summary: 'The first.' }] },
      { answer: 'half\n', claims },
    ];
    const work: Work = async (cwd, finish) => {
      const round = rounds.shift()!;
      writeFiles(cwd, { answer: round.answer });
      for (const claim of round.claims) await finish(claim);
    };
    const review = { verdicts: MET, findings: [BLOCKER] };
    await expectFirstResult(job, await runWith(job.order, job.host, work, review), setback);
  });
});

describe('the proof', () => {
  const testOf = (body: string) => `const { fee } = require('./fee.js');
require('node:test').test('the fee', (t) => { const { equal } = require('node:assert'); ${body} });`;
  const CHANGE = {
    'fee.js': 'exports.fee = (n) => {\n  if (n >= 5 && n < 9) return n - 1;\n  return 2;\n};\n',
    'fee.test.js': testOf('equal(fee(6) === 2, false);'),
  };
  const STRICT = { 'fee.test.js': testOf('equal([4, 5, 8, 9].map(fee).join(), "2,4,7,2");') };
  const repository = () =>
    scratchRepository({ 'fee.js': 'exports.fee = (n) => {\n  return 2;\n};\n' }).dir;
  const settings = { checks: ['node --test'], spec: { proof: undefined } };
  const proofs = (steps: string[]) => steps.filter((step) => step.includes('old tests')).length;

  test('goes back once with the missed faults, costs no try, and is not repeated for one tree', async () => {
    const job = await finishedJob(repository(), CHANGE, settings);
    expect(job.replies).toEqual([
      expect.stringMatching(/^Not accepted yet[^]*Missed: fee\.js:2, `/),
      expect.stringContaining('Accepted'),
    ]);
    expect([job.evidence.proof?.verdict, proofs(job.steps())]).toEqual(['faults-missed', 1]);

    const next = await runWith(
      { ...job.order, followUp: 'Test it' },
      job.host,
      async (cwd, finish) => {
        await finish();
        writeFiles(cwd, { 'fee.test.js': 'throw 1' });
        await finish();
        writeFiles(cwd, STRICT);
      },
    );
    expect(next.prompts[0]).toMatch(/What is not proven[^]*Missed/);
    expect(next.replies[1]).toContain('Tries left: 3');
    expect([next.evidence.proof?.verdict, proofs(job.steps())]).toEqual(['proven', 2]);
  });

  test('is stopped by a stop, and leaves no verdict', async () => {
    const { order, host, stop } = await setUp(repository(), settings);
    const emit = ({ text }: any) => text?.includes('new tests on the old code') && stop.abort();
    const { outcome, evidence } = await runWith(order, { ...host, emit }, CHANGE);
    expect([outcome, evidence.proof]).toEqual(['stopped', undefined]);
  });

  test.each([
    ['outside git', () => scratchDir(), ['true'], 'Outside git'],
    ['with no checks', repository, [], 'Without a check'],
  ])(
    'says what it cannot tell %s, and asks nothing of the developer',
    async (_, folder, checks, words) => {
      const { evidence, replies } = await finishedJob(folder(), CHANGE, { ...settings, checks });
      expect(evidence.proof).toMatchObject({
        verdict: 'could-not-tell',
        obstacle: expect.stringContaining(words),
      });
      expect([replies.length, isReadyToMerge(evidence)]).toEqual([1, false]);
    },
  );
});
