import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, run } from './run.js';

/** The only tests that need the network: they install the packed libraries as a user would. */
const ONLINE = '/tools/packaging/';
const LOOPBACK_ONLY = ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--'];

/** Some machines allow no sandbox within another, and the tests need theirs. */
function canCutNetwork() {
  const [program, ...args] = [
    ...LOOPBACK_ONLY,
    'bwrap',
    '--unshare-all',
    '--bind',
    '/',
    '/',
    'true',
  ];
  return run(program, args, { stdio: 'ignore' });
}

/** Runs the tests, with no network but loopback, so that no agent or browser can call home. */
export async function runJest(args) {
  const dir = mkdtempSync(join(tmpdir(), 'citadel-tests-'));
  const wrapper = canCutNetwork() ? LOOPBACK_ONLY : [];
  if (wrapper.length === 0)
    console.error('The tests keep their network: bubblewrap cannot cut it.');
  // The tests mostly wait for other processes, so they can outnumber the cores.
  const workers = `--maxWorkers=${Math.min(availableParallelism() + 1, 8)}`;
  const leaveOut = (paths) => `--testPathIgnorePatterns=${paths}|/node_modules/`;
  const parts = await Promise.all([
    runPart(wrapper, [...args, workers, leaveOut(ONLINE)], join(dir, 'offline.json')),
    runPart([], [...args, '--runInBand', leaveOut(`^(?!.*${ONLINE})`)], join(dir, 'online.json')),
  ]);
  rmSync(dir, { recursive: true });
  return {
    tests: parts.flatMap(({ tests }) => tests),
    failed: parts.reduce((sum, { failed }) => sum + failed, 0),
  };
}

async function runPart(wrapper, args, report) {
  const [program, ...rest] = [
    ...[...wrapper, 'npm', 'run', '--silent', 'jest', '--', ...args],
    ...['--passWithNoTests', '--json', `--outputFile=${report}`],
  ];
  const [status] = await once(spawn(program, rest, { cwd: ROOT, stdio: 'inherit' }), 'exit');
  const results = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : undefined;
  if (!results) return { tests: [], failed: 1 };
  const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
  return {
    tests: results.testResults.flatMap((suite) => suite.assertionResults),
    failed: Math.max(failed, status === 0 ? 0 : 1),
  };
}
