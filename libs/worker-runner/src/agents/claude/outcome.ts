import type { SDKAssistantMessageError, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Outcome } from '../../agent';
import type { RunFailure } from '../../run';

const CAUSES: Record<RunFailure['code'], string> = {
  'not-logged-in': 'Claude Code is not logged in.',
  'bad-key': 'The API refused the key or login that Claude Code uses.',
  'rate-limited': 'The rate limit or usage limit is reached.',
  overloaded: 'The API is overloaded.',
  'context-too-long': 'The thread has grown too long for the model.',
  'api-error': 'The request to the model failed.',
  'process-died': 'Claude Code ended in the middle of the run.',
  'process-silent': 'Claude Code stopped responding, and was ended.',
  'cannot-start': 'Claude Code could not start.',
};

export function causeOf(code: RunFailure['code'], detail?: string): string {
  return detail ? `${CAUSES[code].slice(0, -1)} (${detail}).` : CAUSES[code];
}

export function failed(code: RunFailure['code'], detail?: string): Outcome {
  return { outcome: 'failed', failure: { code, message: causeOf(code, detail) } };
}

/** `error` is the kind of the run's last API error, which the result itself does not name. */
export function outcomeOf(result: SDKResultMessage, error?: SDKAssistantMessageError): Outcome {
  if (result.subtype === 'error_max_turns') return { outcome: 'max-turns' };
  if (result.terminal_reason === 'prompt_too_long' || result.terminal_reason === 'blocking_limit') {
    return failed('context-too-long');
  }
  if (result.subtype !== 'success') return failed('api-error', result.errors.join('; '));
  if (!result.is_error) return { outcome: 'answered' };

  const { result: detail, api_error_status: status } = result;
  if (error === 'authentication_failed') {
    return detail.startsWith('Not logged in') ? failed('not-logged-in') : failed('bad-key');
  }
  if (status === 529 || error === 'overloaded') return failed('overloaded');
  return failed(error === 'rate_limit' ? 'rate-limited' : 'api-error', detail);
}
