import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, writeFiles } from '@citadel/test-kit';
import { type Evidence, evidenceDir, readEvidence, readEvidenceDiff, writeEvidence } from '../src';

const evidenceOf = (specId: string): Evidence => ({
  specId,
  revision: 1,
  outcome: 'passed',
  checks: [],
  startedAt: '2026-04-05T10:05:00Z',
  updatedAt: '2026-04-05T10:06:00Z',
  durationMs: 60_000,
  costUsd: 0.25,
});

test('evidence and its diff come back as written, from files that only their owner can read', async () => {
  const state = scratchDir();
  await writeEvidence(state, evidenceOf('abc12345'), '+one\n');
  expect(await readEvidence(state, 'abc12345')).toEqual(evidenceOf('abc12345'));
  expect(await readEvidenceDiff(state, 'abc12345')).toBe('+one\n');
  const dir = join(state, 'evidence/abc12345');
  expect(readdirSync(dir).map((name) => statSync(join(dir, name)).mode & 0o777)).toEqual([
    0o600, 0o600,
  ]);
});

test('a diff stays until another replaces it, and an empty one is none', async () => {
  const state = scratchDir();
  await writeEvidence(state, evidenceOf('a'), '+one\n');
  await writeEvidence(state, evidenceOf('a'));
  expect(await readEvidenceDiff(state, 'a')).toBe('+one\n');
  await writeEvidence(state, evidenceOf('a'), '');
  expect(await readEvidenceDiff(state, 'a')).toBeUndefined();
});

test('a spec without a job has no evidence', async () => {
  expect(await readEvidence(scratchDir(), 'a')).toBeUndefined();
});

test('any id gets a folder of its own inside the evidence folder', async () => {
  const state = scratchDir();
  const ids = ['..', '../x', '/etc', '', 'a/b', 'A', 'a', 'ü', 'x'.repeat(500), 'a\0'];
  for (const id of ids) await writeEvidence(state, evidenceOf(id));
  expect(readdirSync(state)).toEqual(['evidence']);
  expect(readdirSync(join(state, 'evidence'))).toHaveLength(ids.length);
  for (const id of ids) expect((await readEvidence(state, id))?.specId).toBe(id);
});

test.each([
  ['{"version": 1, "evid', 'evidence-damaged'],
  ['null', 'evidence-damaged'],
  ['{"version": 2}', 'evidence-too-new'],
])('the file %s is an error that names it', async (text, code) => {
  const state = scratchDir();
  writeFiles(evidenceDir(state, 'a'), { 'evidence.json': text });
  const message = expect.stringContaining('evidence/a/evidence.json');
  await expect(readEvidence(state, 'a')).rejects.toMatchObject({ code, message });
});

test('evidence that cannot be read is an error with a code and a cause', async () => {
  const state = scratchDir({ evidence: 'not a folder' });
  const failure = { code: 'evidence-damaged', cause: { code: 'ENOTDIR' } };
  await expect(readEvidence(state, 'a')).rejects.toMatchObject(failure);
});

test('a state folder is made anew and private, but a project that is gone is not', async () => {
  const root = scratchDir();
  await expect(writeEvidence(join(root, 'gone/state'), evidenceOf('a'))).rejects.toMatchObject({
    code: 'write-failed',
  });
  expect(readdirSync(root)).toEqual([]);
  await writeEvidence(join(root, 'state'), evidenceOf('a'));
  expect(statSync(join(root, 'state')).mode & 0o777).toBe(0o700);
});
