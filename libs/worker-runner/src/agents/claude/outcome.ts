import type {
  SDKAssistantMessage,
  SDKRateLimitInfo,
  SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { Outcome } from '../agent';
import type { RunFailure } from '../../run';
import { failureOf, temporaryFailure } from '../failures';
import { capReached, limitReached } from './limits';

export const NAME = 'Claude Code';

export const failed = (code: RunFailure['code'], detail?: string): Outcome =>
  failureOf(NAME, code, detail);

/** What Claude Code says of an API error before the result, which names neither its kind nor its end. */
export interface ErrorSigns {
  /** The last one. The SDK does not declare `api_error`, which is finer than `error`. */
  answer?: SDKAssistantMessage & { api_error?: string };
  limit?: SDKRateLimitInfo;
}

export function outcomeOf(result: SDKResultMessage, { answer, limit }: ErrorSigns): Outcome {
  if (result.subtype === 'error_max_turns') return { outcome: 'max-turns' };
  if (result.terminal_reason === 'prompt_too_long' || result.terminal_reason === 'blocking_limit') {
    return failed('context-too-long');
  }
  if (result.subtype !== 'success') return failed('api-error', result.errors.join('; '));
  if (!result.is_error) return { outcome: 'answered' };

  const { result: detail, api_error_status: status } = result;
  const error = answer?.error;
  if (error === 'authentication_failed') {
    return detail.startsWith('Not logged in') ? failed('not-logged-in') : failed('bad-key');
  }
  const reached = error === 'rate_limit' ? limitReached(limit) : capReached(detail);
  if (reached) return { outcome: 'failed', failure: reached };
  const needsCredit = `${answer?.api_error} ${limit?.errorCode}`.includes('credits_required');
  if (error === 'billing_error' || needsCredit) return failed('no-credit', detail);
  if (status === 529 || error === 'overloaded') return temporaryFailure(NAME, 'overloaded');
  if (error === 'rate_limit') return temporaryFailure(NAME, 'rate-limited', detail);
  // This is also how a network that is down shows.
  if (error === 'server_error') return temporaryFailure(NAME, 'api-error', detail);
  return failed('api-error', detail);
}
