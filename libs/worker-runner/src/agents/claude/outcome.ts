import type { SDKAssistantMessageError, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Outcome } from '../agent';
import type { RunFailure } from '../../run';
import { failureOf } from '../failures';

export const NAME = 'Claude Code';

export const failed = (code: RunFailure['code'], detail?: string): Outcome =>
  failureOf(NAME, code, detail);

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
