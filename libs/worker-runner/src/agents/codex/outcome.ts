import type { RunFailure } from '../../run';
import type { Outcome } from '../agent';
import { failureOf, temporaryFailure } from '../failures';

export const NAME = 'Codex';

export const failed = (code: RunFailure['code'], detail?: string): Outcome =>
  failureOf(NAME, code, detail);

export interface TurnError {
  message: string;
  /** A word, or an object for a failed connection. */
  codexErrorInfo: string | object | null;
}

/** The API's answer to the last request, if it was an error. Codex passes on too little of it. */
export interface Refusal {
  status: number;
  type?: string;
  code?: string;
  message?: string;
  /** In seconds since 1970. */
  resets_at?: number;
}

type Wait = 'rate-limited' | 'overloaded' | 'api-error';

const WAITS: Record<string, Wait | undefined> = {
  usageLimitExceeded: 'rate-limited',
  rateLimitExceeded: 'rate-limited',
  serverOverloaded: 'overloaded',
  internalServerError: 'api-error',
};

/** The kind of a failure that waiting mends, if it is one. */
export function waitFor(
  { codexErrorInfo: info, message }: TurnError,
  refusal?: Refusal,
): Wait | undefined {
  const status = refusal?.status ?? 0;
  if (status === 429) return 'rate-limited';
  if (status === 503 || status === 529) return 'overloaded';
  if (status >= 500 || (!refusal && /stream disconnected/i.test(message))) return 'api-error';
  return typeof info === 'string' ? WAITS[info] : undefined;
}

export function outcomeOf(error: TurnError, refusal: Refusal | undefined): Outcome {
  const info = typeof error.codexErrorInfo === 'string' ? error.codexErrorInfo : '';
  const names = [info, refusal?.type, refusal?.code].join();
  const detail = refusal?.message ?? error.message;
  if (/contextWindowExceeded|context_length_exceeded/.test(names))
    return failed('context-too-long');
  if (refusal?.status === 401 || info === 'unauthorized') return failed('bad-key');
  if (/insufficient_quota|usage_not_included|SpendLimit/.test(names)) {
    return failed('no-credit', detail);
  }
  if (refusal?.resets_at) {
    const [message, resetsAt] = [
      "Codex's usage limit is reached.",
      Math.round(refusal.resets_at * 1000),
    ];
    const failure = { code: 'rate-limited', message, temporary: true, resetsAt } as const;
    return { outcome: 'failed', failure };
  }
  const wait = waitFor(error, refusal);
  if (!wait) return failed('api-error', detail);
  return temporaryFailure(NAME, wait, wait === 'overloaded' ? undefined : detail);
}
