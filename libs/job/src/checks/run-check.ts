import { stripVTControlCharacters } from 'node:util';
import type { CheckRun } from '@citadel/spec-store';
import type { Runner } from '@citadel/worker-runner';
import { clip } from './clip';
import { failuresIn } from './failures';
import { ranNoTest } from './unwritten';

export interface Ran {
  command: string;
  run: CheckRun;
  /** The failing tests that it named, also in the part of its output that is not kept. */
  failures?: string[];
  /** A test runner found no test to run. */
  empty?: boolean;
}

const MAX_OUTPUT = 8000;

/** A shell's exit codes for a command that it cannot execute, or cannot find. */
const NOT_RUN = [126, 127];

/** The toolchain answered, but only to say that the test runner is missing. */
const NO_RUNNER = /: No module named pytest$|^error: Failed to spawn: `pytest`/m;

/** Runs one command, confined. Throws only when `signal` has aborted. */
export async function runCheck(
  runner: Runner,
  command: string,
  options: Parameters<Runner['exec']>[1] & { signal: AbortSignal },
  redact: (text: string) => string,
): Promise<Ran> {
  options.signal.throwIfAborted();
  const end = await runner.exec(command, options);
  options.signal.throwIfAborted();
  const output = redact(stripVTControlCharacters(end.output));
  const run = { output: clip(output, MAX_OUTPUT), durationMs: end.durationMs };
  if (end.outcome !== 'exited') {
    const result = end.outcome === 'timed-out' ? 'timed-out' : 'could-not-run';
    return { command, run: { result, ...run } };
  }
  const { exitCode } = end;
  const ran = !NOT_RUN.includes(exitCode) && !NO_RUNNER.test(output);
  const result = exitCode === 0 ? 'passed' : ran ? 'failed' : 'could-not-run';
  const failures = result === 'failed' ? failuresIn(output, options.cwd) : undefined;
  return { command, run: { result, exitCode, ...run }, failures, empty: ranNoTest(output) };
}
