import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { isReadyToMerge } from '@citadel/spec-store';
import {
  finishSpec,
  onCleanUp,
  scratchDir,
  scratchRepository,
  testWithSandbox,
  tool,
  writeFiles,
} from '@citadel/test-kit';
import { runJob } from '../../src';
import { finishedJob, merge, read, setUp } from '../fixture';

const INFERRED = { checks: undefined };
const scripts = (scripts: object) => ({ 'package.json': { scripts } });

/** Puts a program at `path` that only prints `says`. */
function install(dir: string, path: string, says: string) {
  writeFiles(dir, { [path]: `#!/bin/sh\necho ${says}` });
  chmodSync(join(dir, path), 0o755);
}

test('a renamed script is compared with its old self, and a new one has to pass', async () => {
  const { dir } = scratchRepository({ ...scripts({ test: 'grep 2 answer' }), answer: '1' });
  const work = { ...scripts({ unit: 'grep 2 answer', lint: 'false' }), answer: '2' };
  const { evidence } = await finishedJob(dir, work, INFERRED);
  expect(evidence.checks).toMatchObject([
    { command: 'npm run lint', verdict: 'fails', blocks: true },
    { command: 'npm run unit', verdict: 'fixed' },
  ]);
});

test('a result that removes its check does not pass', async () => {
  const { dir } = scratchRepository({ 'api/Makefile': 'test:\n\ttrue' });
  const { outcome, evidence } = await finishedJob(dir, { 'api/Makefile': '' }, INFERRED);
  expect([outcome, evidence.checks[0].command]).toEqual(['checks-failed', 'cd api && make test']);
});

test('a change in a package that has no check is not ready', async () => {
  const { dir } = scratchRepository({ 'api/Makefile': 'test:\n\ttrue', 'gem/Gemfile': '' });
  const { evidence } = await finishedJob(dir, { 'gem/a.rb': '' }, INFERRED);
  expect(evidence).toMatchObject({ outcome: 'passed', plan: { unchecked: ['gem'] } });
  const reviewed = { ...evidence, review: { outcome: 'reviewed', verdicts: [] } };
  expect([reviewed, { ...reviewed, plan: undefined }].map(isReadyToMerge)).toEqual([false, true]);
});

test('a check that the branch has gained runs before the merge', async () => {
  const { dir, git } = scratchRepository({ answer: '1' });
  const job = await finishedJob(dir, { answer: '2' }, INFERRED);
  writeFiles(dir, { Makefile: 'test:\n\tgrep 1 answer' });
  git('add', '--all');
  git('commit', '--message', 'Test the answer');
  expect(await merge(job)).toMatchObject({
    outcome: 'checks-failed',
    checks: [{ command: 'make test', verdict: 'broken' }],
  });
});

test('setup, the developer and the checks all use the pinned Node', async () => {
  const { NVM_DIR } = process.env;
  onCleanUp(() => (NVM_DIR ? (process.env.NVM_DIR = NVM_DIR) : delete process.env.NVM_DIR));
  process.env.NVM_DIR = scratchDir();
  install(process.env.NVM_DIR, 'versions/node/v4.2.1/bin/node', 'pinned');
  const { order, host, model, copy } = await setUp(scratchRepository({ '.nvmrc': '4' }).dir, {
    setup: ['node | grep pinned'],
    checks: ['node | grep pinned'],
  });
  model.on('Implement spec', tool('Bash', { command: 'node > answer' }), finishSpec());
  const { evidence } = await runJob(order, host);
  expect(evidence.checks).toMatchObject([{ verdict: 'passed-all-along' }]);
  expect([read(copy, 'answer'), evidence.plan?.unmetPins]).toEqual(['pinned\n', undefined]);
});

testWithSandbox('a pin that is not installed is reported with the version that ran', async () => {
  const { dir } = scratchRepository({ 'web/.nvmrc': '3' });
  const { evidence } = await finishedJob(dir, { answer: '2' }, { checks: ['cd web && true'] });
  expect(evidence.plan?.unmetPins).toEqual([
    { tool: 'Node', file: 'web/.nvmrc', wanted: '3', used: expect.stringMatching(/^\d+\.\d+/) },
  ]);
});

test("a Python package in a subfolder uses the owner's environment there", async () => {
  const { dir } = scratchRepository({ '.gitignore': '.venv', 'api/pytest.ini': '' });
  writeFiles(dir, { 'api/.venv/pyvenv.cfg': '' });
  install(dir, 'api/.venv/bin/python3', 'borrowed');
  const { evidence } = await finishedJob(dir, { 'api/a.py': '' }, INFERRED);
  expect(evidence.checks).toMatchObject([{ after: { output: 'borrowed\n' } }]);
});
