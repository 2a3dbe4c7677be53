import { messageOf } from '@citadel/plain-text';
import { EvidenceError, SpecStoreError } from '@citadel/spec-store';

/** What went wrong, in a form that stays the same when the message is reworded. */
export type JobErrorCode =
  | 'no-project'
  | 'git-cannot-start'
  | 'git-too-old'
  | 'git-failed'
  | 'git-killed'
  | 'git-busy'
  | 'no-commit'
  | 'detached-head'
  | 'branch-gone'
  | 'remote-base'
  | 'cannot-stack'
  | 'bad-range'
  | 'no-changes'
  | 'no-checks'
  | 'signing-failed'
  | 'unsafe-remote'
  | 'fetch-failed'
  | 'push-refused'
  | 'setup-failed'
  | 'work-copy-gone'
  | 'nothing-to-revert'
  | 'storage-failed';

/** A fault that the user can mend. The message gives the cause, and the mend where one is known. */
export class JobError extends Error {
  override readonly name: string = 'JobError';
  readonly isCitadelError = true;

  constructor(
    readonly code: JobErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** An error as a result. With `unexpected`, the error itself has gone to the host's `onError`. */
export interface Failure {
  outcome: 'failed';
  code: JobErrorCode | 'unexpected';
  reason: string;
}

interface Reporter {
  redact: (text: string) => string;
  onError: (error: unknown) => void;
}

export function failureOf(error: unknown, host: Reporter): Failure {
  const reason = host.redact(messageOf(error));
  if (error instanceof JobError) return { outcome: 'failed', code: error.code, reason };
  if (error instanceof EvidenceError || error instanceof SpecStoreError) {
    return { outcome: 'failed', code: 'storage-failed', reason };
  }
  host.onError(error);
  return { outcome: 'failed', code: 'unexpected', reason };
}

/** Once `signal` has aborted, that is the outcome. A bug that shows on the way out is still reported. */
export function stopOrFailure(
  error: unknown,
  host: Reporter & { signal: AbortSignal },
): Failure | { outcome: 'stopped' } {
  const { signal } = host;
  if (!signal.aborted) return failureOf(error, host);
  const isTheStop = error === signal.reason || (error as Error | undefined)?.name === 'AbortError';
  if (!isTheStop) failureOf(error, host);
  return { outcome: 'stopped' };
}
