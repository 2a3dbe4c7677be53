import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanUp, scratchDir } from '@citadel/test-kit';
import { idOf, prepareReport } from '../../../src/checks/reports';

const events = (Test: string | undefined, Action: string, ...lines: string[]) => [
  ...lines.map((line) => ({ Action: 'output', Package: 'shop', Test, Output: `${line}\n` })),
  { Action, Package: 'shop', Test },
];

/** What `go test -json` prints for one test that passes and one that fails. */
const EVENTS = [
  ...events(
    'TestAdd',
    'pass',
    '=== RUN   TestAdd',
    '    a_test.go:3: fine',
    '--- PASS: TestAdd (0.00s)',
  ),
  ...events(
    'TestCarry',
    'fail',
    '=== RUN   TestCarry',
    '    a_test.go:7: no',
    '--- FAIL: TestCarry (0.00s)',
  ),
  ...events(undefined, 'fail', 'FAIL', 'FAIL\tshop\t0.01s'),
];

async function run(command: string) {
  const cwd = scratchDir({
    events: EVENTS.map((event) => `${JSON.stringify(event)}\n`).join(''),
    go: '#!/bin/sh\nif [ "$2" = -json ]; then cat events; exit 1; fi\necho go "$@"',
  });
  chmodSync(join(cwd, 'go'), 0o755);
  const prepared = await prepareReport(command, cwd);
  onCleanUp(() => prepared.remove());
  const env = { PATH: `${cwd}:${process.env.PATH}` };
  const script = `${prepared.prelude}\n${command}`;
  const { stdout, status } = spawnSync('bash', ['-c', script], { cwd, env, encoding: 'utf8' });
  const { tests } = await prepared.collect(stdout);
  return { stdout, status, results: tests.map((test) => `${test.status} ${idOf(test)}`) };
}

test('go test is asked for JSON, and people still read its usual output', async () => {
  expect(await run('go test ./...')).toEqual({
    stdout: '--- FAIL: TestCarry (0.00s)\n    a_test.go:7: no\nFAIL\nFAIL\tshop\t0.01s\nFAIL\n',
    status: 1,
    results: ['passed shop › TestAdd', 'failed shop › TestCarry'],
  });
});

test.each(['go vet ./...', 'go test -c', 'go test -bench .'])(
  '`%s` is left alone',
  async (command) => {
    expect(await run(command)).toEqual({ stdout: `${command}\n`, status: 0, results: [] });
  },
);
