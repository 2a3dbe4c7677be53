import type { JobOutcome } from '@citadel/spec-store';
import type { RunFailure } from '@citadel/worker-runner';
import type { Failure } from '../error';
import { holdsSecret } from '../record/describe';
import type { JobSoFar } from '../record/stored-job';

/** How one attempt at a job ended. */
export interface Conclusion {
  /** `checks-failed` also stands for a result that holds a secret. */
  outcome: JobOutcome;
  /** Why it did not pass. */
  reason?: string;
  /** Set where an error ended it. */
  code?: Failure['code'];
  /** Set where the developer's run failed, as on a bad key or a usage limit. */
  failure?: RunFailure;
  /** Set where the developer only answered the owner, and so the result is the one from before. */
  answer?: string;
}

/** What follows from a result that has been checked. */
export function conclusionFrom({ order, evidence }: JobSoFar): Conclusion {
  const secrets = evidence.changes?.secrets ?? [];
  const failed = evidence.checks.filter(({ blocks }) => blocks).map(({ command }) => command);
  if (secrets.length > 0) return { outcome: 'checks-failed', reason: holdsSecret(secrets) };
  if (failed.length > 0)
    return { outcome: 'checks-failed', reason: `Failing: ${failed.join(', ')}` };
  if (order.base && !evidence.commit)
    return { outcome: 'no-changes', reason: 'The job changed nothing.' };
  return { outcome: 'passed' };
}
