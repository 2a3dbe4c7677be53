import { readEvidence, readEvidenceDiff } from '@citadel/spec-store';
import { scratchRepository, writeFiles } from '@citadel/test-kit';
import { finishedJob, merge, read, runWith, setUp } from './fixture';

test('a result that holds a secret goes back without the value, and lands only anyway', async () => {
  const { dir, git } = scratchRepository({ answer: '1' });
  const job = await finishedJob(dir, { answer: '2', '.env.test': 'KEY=hunter2' });
  expect(job).toMatchObject({
    outcome: 'checks-failed',
    reason: 'The result holds a secret, in .env.test.',
    evidence: { changes: { secrets: ['.env.test'] } },
    replies: [expect.stringMatching(/^Not accepted[^]*\.env\.test/)],
  });
  expect(job.replies[0] + git('log', '--patch', '--branches')).not.toContain('hunter2');
  expect(await merge(job)).toEqual({ outcome: 'not-passed' });
  expect(await merge(job, true)).toMatchObject({ outcome: 'merged' });
  expect(read(dir, '.env.test')).toBe('KEY=hunter2');
});

test('a developer who takes the secret out passes', async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const job = await finishedJob(dir, async (cwd, finish) => {
    writeFiles(cwd, { answer: 'hunter2' });
    await finish();
    writeFiles(cwd, { answer: '2' });
  });
  expect([job.outcome, job.evidence.changes?.secrets]).toEqual(['passed', []]);
});

test("a secret is found in binary files, in UTF-16, in a name and past the diff's cut", async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const { evidence } = await finishedJob(dir, {
    'a-big': `${`${'x'.repeat(999)}\n`.repeat(11_000)}hunter2`,
    binary: Buffer.from('\0\xffhunter2\0', 'latin1'),
    clean: 'nothing',
    'hunter2.txt': '',
    wide: Buffer.from('hunter2', 'utf16le'),
  });
  expect(evidence.changes?.secrets).toEqual(['a-big', 'binary', '[secret].txt', 'wide']);
});

test('a secret that the base holds already may stay, or move with its file', async () => {
  const { dir } = scratchRepository({ edited: 'hunter2\n1\n', moved: 'key: hunter2\n' });
  const { outcome } = await finishedJob(dir, (cwd) => {
    writeFiles(cwd, { edited: 'hunter2\n2\n', moved: '', elsewhere: 'key: hunter2\n' });
  });
  expect(outcome).toBe('passed');
});

test('a secret of several lines is found, and kept out of the stored diff', async () => {
  const { order, host } = await setUp(scratchRepository({ answer: '1' }).dir);
  const key = 'first-half\nsecond-half';
  const redact = (text: string) => text.replaceAll(key, '[secret]');
  const { outcome } = await runWith(order, { ...host, redact }, { 'key.pem': `${key}\n` });
  expect(outcome).toBe('checks-failed');
  expect(await readEvidenceDiff(order.stateDir, order.spec.id)).not.toContain('-half');
});

test('a secret that became known after the card keeps the result from a plain merge', async () => {
  const job = await finishedJob(scratchRepository({ answer: '1' }).dir, { answer: 'swordfish' });
  job.host.redact = (text) => text.replaceAll('swordfish', '[secret]');
  expect(await merge(job)).toEqual({ outcome: 'not-passed' });
  expect(await readEvidence(job.order.stateDir, job.order.spec.id)).toMatchObject({
    outcome: 'checks-failed',
    changes: { secrets: ['answer'] },
  });
});
