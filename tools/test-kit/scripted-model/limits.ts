import type { AgentName } from './dialect';
import type { ModelRequest } from './request';
import { apiError, type ApiError } from './steps';

const UNIFIED = 'anthropic-ratelimit-unified';
const seconds = (ms: number) => String(Math.ceil(ms / 1000));

export interface LimitOptions {
  /** In milliseconds since 1970. The API names whole seconds, so the limit may last a little longer. */
  until: number;
  /** Whose account is at its limit. Default: `claude`. */
  agent?: AgentName;
  /**
   * A subscription's window, which Claude Code heeds only with `startSubscription`, or `api-key`
   * for a 429 with `retry-after`. Default: `five_hour`.
   */
  kind?: 'five_hour' | 'seven_day' | 'seven_day_opus' | 'seven_day_sonnet' | 'api-key';
}

/** A limit that the scripted model imposes. */
export interface Limit {
  /** Change it to end the limit early. */
  until: number;
  /** The requests that ran into it. */
  refused: ModelRequest[];
  /** The answer to a request that it covers. */
  refuse(request: ModelRequest): ApiError | undefined;
}

export function createLimit(options: LimitOptions): Limit {
  const { until: given, agent = 'claude', kind = 'five_hour' } = options;
  const until = Math.ceil(given / 1000) * 1000;
  const family = /opus|sonnet/.exec(kind)?.[0] ?? '';
  const refused: ModelRequest[] = [];
  const headers = (): Record<string, string> =>
    kind === 'api-key'
      ? { 'retry-after': seconds(until - Date.now()) }
      : {
          [`${UNIFIED}-status`]: 'rejected',
          [`${UNIFIED}-reset`]: seconds(until),
          [`${UNIFIED}-representative-claim`]: kind,
        };
  const limit: Limit = {
    until,
    refused,
    refuse(request) {
      const isCovered = request.agent === agent && request.model.includes(family);
      if (Date.now() >= limit.until || !isCovered) return undefined;
      refused.push(request);
      return { ...apiError(429), headers: headers(), until };
    },
  };
  return limit;
}

/** How much of each window of a subscription is used, from 0 to 1, and when it resets. */
export type Usage = Partial<Record<'5h' | '7d', { used: number; resetsAt: number }>>;

const codexWindow = (window: string) => `x-codex-${window === '5h' ? 'primary' : 'secondary'}`;

/** What comes with each answer to a subscription. */
export function usageHeaders(usage: Usage): Map<string, string> {
  return new Map(
    Object.entries(usage).flatMap(([window, { used, resetsAt }]) => [
      [`${UNIFIED}-status`, 'allowed'],
      [`${UNIFIED}-${window}-utilization`, String(used)],
      [`${UNIFIED}-${window}-reset`, seconds(resetsAt)],
      [`${codexWindow(window)}-used-percent`, String(used * 100)],
      [`${codexWindow(window)}-window-minutes`, String(60 * (window === '5h' ? 5 : 7 * 24))],
      [`${codexWindow(window)}-reset-at`, seconds(resetsAt)],
    ]),
  );
}
