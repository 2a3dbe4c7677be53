import type { CheckRun, CheckVerdict } from '@citadel/spec-store';

/** Compares a check's run on the result with its run on the base. Only `failed` is a failure before. */
export function verdictOf(before: CheckRun | undefined, after: CheckRun): CheckVerdict {
  switch (after.result) {
    case 'passed':
      if (before?.result === 'failed') return 'fixed';
      return before?.result === 'passed' ? 'passed-all-along' : 'passes';
    case 'failed':
      if (before?.result === 'failed') return 'already-failing';
      return before?.result === 'passed' ? 'broken' : 'fails';
    default:
      return after.result;
  }
}
