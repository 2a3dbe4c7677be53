import { outcomeOf } from '../../src/agents/codex/outcome';

test.each([
  ['contextWindowExceeded', undefined, 'context-too-long', undefined],
  ['other', { status: 400, code: 'context_length_exceeded' }, 'context-too-long', undefined],
  ['usageLimitExceeded', { status: 429, code: 'insufficient_quota' }, 'no-credit', undefined],
  ['unauthorized', undefined, 'bad-key', undefined],
  ['rateLimitExceeded', undefined, 'rate-limited', true],
  ['serverOverloaded', { status: 503 }, 'overloaded', true],
  [{ httpConnectionFailed: {} }, { status: 502 }, 'api-error', true],
  ['modelNotFound', { status: 404 }, 'api-error', undefined],
])('%j with the answer %j is %s, and waiting mends it: %s', (info, refusal, code, temporary) => {
  const { failure } = outcomeOf({ message: 'No.', codexErrorInfo: info }, refusal);

  expect([failure.code, failure.temporary]).toEqual([code, temporary]);
});
