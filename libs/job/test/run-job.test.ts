import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readEvidence, writeEvidence } from '@citadel/spec-store';
import {
  apiError,
  scratchDir,
  scratchRepository,
  tool,
  writeFiles,
  toDeveloper,
} from '@citadel/test-kit';
import { captureJob, mergeJob, runJob } from '../src';
import { finishedJob, read, runWith, setUp } from './fixture';

const bash = (command: string) => tool('Bash', { command });
const finish = (summary = 'My own story.', outcome = 'done') =>
  tool('mcp__citadel__finish_spec', { outcome, summary });
const submit = (...verdicts: object[]) => tool('mcp__citadel__submit_review', { verdicts });
const MET = [1, 2].map((criterion) => ({ criterion, verdict: 'met', file: 'answer', line: 1 }));
const checks = ['grep 2 answer'];

describe('outside git', () => {
  test('a false "done" is caught by a check, mended, and passes', async () => {
    const dir = scratchDir({ answer: '1' });
    const { order, host, model } = await setUp(dir, { checks, note: 'Mind the newline.' });
    model.on('Implement spec', finish(), bash('echo 2 > answer'), finish('Mended.'));
    const { outcome, evidence } = await runJob(order, host);
    expect([outcome, read(dir, 'answer')]).toEqual(['passed', '2\n']);
    expect(evidence).toMatchObject({ summary: 'Mended.', checks: [{ verdict: 'fixed' }] });
    expect(evidence.costUsd).toBeGreaterThan(0);
    expect(model.requests[0]?.prompt).toMatch(/1\. The answer is 2[^]*Mind the newline/);
    expect(model.requests[1]?.toolResults).toEqual([
      { isError: true, text: expect.stringContaining('grep 2 answer') },
    ]);
    expect(await readEvidence(order.stateDir, order.spec.id)).toEqual(evidence);
  });

  test('a developer gets three tries, and three fresh ones in the same thread on a retry', async () => {
    const { order, host, model } = await setUp(scratchDir({ answer: '1' }), { checks });
    model.on('Implement spec', finish(), finish(), finish(), finish());
    expect(await runJob(order, host)).toMatchObject({ outcome: 'checks-failed' });
    const replies = model.requests
      .at(-1)
      ?.toolResults.map(({ text }) => /Tries left: \d|No tries/.exec(text)?.[0]);
    expect(replies).toEqual(['Tries left: 3', 'Tries left: 2', 'Tries left: 1', 'No tries']);

    model.on('Go on with the job', finish(), bash('echo 2 > answer'), finish());
    expect(await runJob(order, host)).toMatchObject({
      outcome: 'passed',
      evidence: { checks: [{ verdict: 'fixed' }] },
    });
    expect(JSON.stringify(model.requests.at(-1)?.messages)).toContain('Implement spec');
  });

  test('an edit after the accepted finish_spec has to pass the checks too', async () => {
    const dir = scratchDir({ answer: '2' });
    const { order, host, model } = await setUp(dir, { checks });
    model.on('Implement spec', finish(), () => (writeFiles(dir, { answer: '3' }), bash('true')));
    expect(await runJob(order, host)).toMatchObject({ outcome: 'checks-failed' });
  });

  test.each([
    [
      'says that it is done',
      ['All done!'],
      { outcome: 'failed', reason: expect.stringContaining('no accepted finish_spec') },
    ],
    [
      'is blocked',
      [finish('No key: hunter2', 'blocked')],
      { outcome: 'blocked', reason: 'No key: [secret]' },
    ],
    ['runs out of turns', [bash('true'), bash('true'), bash('true')], { outcome: 'max-turns' }],
    ['is refused by the API', [apiError(401)], { outcome: 'failed', failure: { code: 'bad-key' } }],
  ])('a job whose developer %s does not pass', async (_, steps, expected) => {
    const { order, host, model } = await setUp(scratchDir());
    order.developer.settings.maxTurns = 2;
    model.on('Implement spec', ...steps);
    expect(await runJob(order, host)).toMatchObject(expected);
  });

  test('a run that spends its budget goes on with the next allowance', async () => {
    const { order, host, model } = await setUp(scratchDir());
    const allowances = [() => false, undefined];
    model.on('Implement spec', bash('true'), bash('true'));
    model.on('paused for budget', finish());
    expect(
      await runJob(order, { ...host, allowance: async () => allowances.shift() }),
    ).toMatchObject({ outcome: 'passed' });
    expect(allowances).toEqual([]);
  });
});

describe('in git', () => {
  test('the accepted tree is reviewed afresh, changed on request, and merged', async () => {
    const { dir, git } = scratchRepository({ answer: '1\n' });
    const { order, host, model, copy } = await setUp(dir, { checks });
    order.developer.settings.confinement = { denyWrite: [join(dir, 'config/project_roles.json')] };
    const late = () => (writeFiles(copy, { answer: 'late', late: '' }), 'Done.');
    model.on(
      'Implement spec',
      bash(`echo 2 > answer; echo 9 > '${dir}/answer'; true`),
      finish(),
      late,
    );
    model.on('Review the result', submit(MET[0]!), submit(...MET));
    const first = await runJob(order, host);
    expect(first).toMatchObject({
      outcome: 'passed',
      evidence: {
        changes: { files: [{ path: 'answer' }] },
        review: {
          verdicts: [
            { criterion: 'The answer is 2', verdict: 'met', file: 'answer', line: 1 },
            { verdict: 'met' },
          ],
        },
      },
    });
    expect([read(dir, 'answer'), read(copy, 'answer'), existsSync(join(copy, 'late'))]).toEqual([
      '1\n',
      '2\n',
      false,
    ]);

    model.on(toDeveloper('Make it 22'), bash('echo 22 > answer'), finish());
    const second = await runJob({ ...order, followUp: 'Make it 22' }, host);
    const reviewing = model.requests.findLast(
      ({ prompt, turn }) => prompt.startsWith('Review') && turn === 0,
    )!;
    expect(reviewing.prompt).toMatch(/failed before, passes now[^]*\+22/);
    expect(JSON.stringify(reviewing.messages)).not.toMatch(/My own story|tool_use/);
    expect([...reviewing.tools].sort()).toEqual(['Read', 'mcp__citadel__submit_review']);
    expect(await mergeJob(order, { commit: first.evidence.commit! }, host)).toEqual({
      outcome: 'stale',
    });
    await mergeJob(order, { commit: second.evidence.commit! }, host);
    expect([read(dir, 'answer'), git('rev-list', '--count', 'main')]).toEqual(['22\n', '2']);
  });

  test('a project check that was already failing is put to the developer once, and then does not block', async () => {
    const { order, host, model } = await setUp(scratchRepository({ answer: '1' }).dir, {
      checks: [String.raw`printf '1..2\nok 1 adds\nnot ok 2 carries\n'; false`],
    });
    model.on('Implement spec', bash('echo 2 > answer'), finish(), finish());
    expect(await runJob(order, host)).toMatchObject({
      outcome: 'passed',
      evidence: {
        checks: [{ verdict: 'already-failing', blocks: false }],
        review: { outcome: 'no-verdict' },
      },
    });
    expect(model.requests[2]?.toolResults[1]?.text).toContain('failed before your work too');
  });

  test('a developer that gives up at an old failure leaves work that can be merged anyway', async () => {
    const { dir } = scratchRepository({ answer: '1' });
    const { order, host, model } = await setUp(dir, { checks: ['false'] });
    model.on('Implement spec', bash('echo 2 > answer'), finish(), 'That is not my doing.');
    expect(await runJob(order, host)).toMatchObject({ outcome: 'checks-failed' });
  });

  test('a job that changes nothing says so, and is not reviewed', async () => {
    const { order, host, model } = await setUp(scratchRepository({ answer: '1' }).dir);
    model.on('Implement spec', finish());
    const { outcome, evidence } = await runJob(order, host);
    expect([outcome, evidence.commit, evidence.review]).toEqual([
      'no-changes',
      undefined,
      undefined,
    ]);
  });

  test("a failed setup ends the developer's run with its output, and a retry starts none", async () => {
    const { order, host, model } = await setUp(scratchRepository({ answer: '1' }).dir, {
      setup: ['echo no network; exit 1'],
    });
    model.on('Implement spec', () => new Promise<never>(() => undefined));
    expect(await runJob(order, host)).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('Setup failed'),
      evidence: { checks: [{ source: 'setup', blocks: true, after: { output: 'no network\n' } }] },
    });
    expect(await runWith(order, host, {})).toMatchObject({ code: 'setup-failed', prompts: [] });
  });

  test('stopped work is kept, and a job stopped in review resumes there', async () => {
    const { dir, git } = scratchRepository({ answer: '1' });
    const { order, host, model, stop } = await setUp(dir);
    const stopWith = (controller: AbortController) => () => (
      controller.abort(),
      new Promise<never>(() => undefined)
    );
    model.on('Implement spec', bash('printf 2 > answer'), stopWith(stop));
    const { outcome, evidence } = await runJob(order, host);
    expect([outcome, git('show', `${evidence.commit}:answer`)]).toEqual(['stopped', '2']);

    const again = new AbortController();
    model.on('Go on with the job', finish());
    model.on('Review the result', stopWith(again));
    expect(await runJob(order, { ...host, signal: again.signal })).toMatchObject({
      outcome: 'stopped',
    });

    model.on('Go on with the job', 'I was not needed.');
    model.on('Review the result', apiError(401));
    expect(await runJob(order, { ...host, signal: new AbortController().signal })).toMatchObject({
      outcome: 'passed',
      evidence: { commit: evidence.commit, review: { outcome: 'failed' } },
    });
  });

  test('after a crash the work so far is captured, and can be merged anyway', async () => {
    const { dir } = scratchRepository({ answer: '1' });
    const { order, host, evidence, copy } = await finishedJob(
      dir,
      {},
      { spec: { checks: ['false'] } },
    );
    await writeEvidence(order.stateDir, { ...evidence, outcome: 'running' });
    writeFiles(copy, { answer: '2' });
    const { outcome, commit } = await captureJob(order, host, { startedAt: Date.now() });
    expect(outcome).toBe('interrupted');
    await mergeJob(order, { commit: commit!, anyway: true }, host);
    expect(read(dir, 'answer')).toBe('2');
  });

  test('a developer whose thread is lost is given the spec again', async () => {
    const { order, host, model, copy } = await setUp(scratchRepository({ answer: '1' }).dir);
    model.on('Implement spec', bash('printf 2 > answer'), finish('Stuck.', 'blocked'));
    await runJob(order, host);
    // A runner with another home knows none of the threads of the first.
    const elsewhere = await setUp(order.projectDir);
    elsewhere.model.on('Implement spec', finish());
    rmSync(copy, { recursive: true });
    expect(await runJob(order, elsewhere.host)).toMatchObject({ outcome: 'passed' });
    expect(read(copy, 'answer')).toBe('2');
  });

  test('catching up brings a conflict to the developer, whose markers are never accepted', async () => {
    const owner = scratchRepository({ answer: '1\n' });
    const { order, host, model } = await finishedJob(owner.dir, { answer: '2\n' }, { checks });
    const onto = owner.commit({ answer: '3\n', other: 'new' });
    model.on('Conflicts to resolve', finish(), bash('test -e other && echo 23 > answer'), finish());
    const { evidence } = await runJob({ ...order, catchUp: true }, host);
    expect(model.requests[1]?.toolResults[0]?.text).toContain('Conflict markers remain in answer');
    expect(evidence).toMatchObject({
      outcome: 'passed',
      base: { commit: onto },
      changes: { files: [{ path: 'answer' }] },
    });
    expect(await mergeJob(order, { commit: evidence.commit! }, host)).toMatchObject({
      outcome: 'merged',
    });
    expect(read(owner.dir, 'answer')).toBe('23\n');
  });
});
