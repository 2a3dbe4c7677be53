import type { RunFailure } from '../run';
import type { Outcome } from './agent';

const causesFor = (agent: string): Record<RunFailure['code'], string> => ({
  'not-logged-in': `${agent} is not logged in`,
  'bad-key': `The API refused the key or login that ${agent} uses`,
  'no-credit': 'The account has no credit for this request',
  'rate-limited': 'The rate limit or usage limit is reached',
  overloaded: 'The API is overloaded',
  'context-too-long': 'The thread has grown too long for the model',
  'api-error': 'The request to the model failed',
  'process-died': `${agent} ended in the middle of the run`,
  'process-silent': `${agent} stopped responding, and was ended`,
  'not-compacted': `${agent} did not compact the thread`,
  'cannot-start': `${agent} could not start`,
});

export function causeOf(agent: string, code: RunFailure['code'], detail?: string): string {
  const cause = causesFor(agent)[code];
  return detail ? `${cause} (${detail}).` : `${cause}.`;
}

export function failureOf(agent: string, code: RunFailure['code'], detail?: string): Outcome {
  return { outcome: 'failed', failure: { code, message: causeOf(agent, code, detail) } };
}

/** A failure that waiting mends. */
export function temporaryFailure(
  agent: string,
  code: RunFailure['code'],
  detail?: string,
): Outcome {
  return {
    outcome: 'failed',
    failure: { code, message: causeOf(agent, code, detail), temporary: true },
  };
}

/** How a try ends that has stopped short of a known limit. */
export const HELD_BACK = temporaryFailure('', 'rate-limited');
