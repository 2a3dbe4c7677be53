import type { CheckRun } from '@citadel/spec-store';

/** How npm, pnpm, yarn, make, jest, vitest and Cargo say that there is no such thing to run. */
const NO_TARGET =
  /Missing script:|Command "[^"]+" not found|No rule to make target|No test(s| files) found|no test target named/;

/** How Node, Python, pytest and sh say that a file is missing. */
const NO_FILE = /Cannot find module|Could not find|can't open file|directory not found|cannot open/;

/**
 * A spec's check often names a test that the job is yet to write. On the base it then exits like a
 * failing test, though it never ran, and must not count as having failed before.
 */
export function allowingForUnwritten(command: string, run: CheckRun): CheckRun {
  const files = command
    .split(/[\s"']+/)
    .map((word) => word.replace(/^\.\//, ''))
    .filter((word) => /\w[./]\w/.test(word));
  const unwritten = run.output
    .split('\n')
    .some(
      (line) =>
        NO_TARGET.test(line) || (NO_FILE.test(line) && files.some((file) => line.includes(file))),
    );
  return run.result === 'failed' && unwritten ? { ...run, result: 'could-not-run' } : run;
}
