import type { Account, RunFailure } from '@citadel/worker-runner';
import { LIMITS } from '../../limits';

/** Whom a run's requests are charged to. */
export interface Payer {
  account: string;
  model: string;
}

/** A time in which no request is sent for an account. Times are in milliseconds since 1970. */
export interface Pause {
  account: string;
  /** Set if it holds only for the models whose names contain one of these. */
  models?: string[];
  reason: string;
  since: number;
  until: number;
  /** Set where nobody has named the end, and `until` is only the next try: how many have failed. */
  failedTries?: number;
}

/** Each agent has one account, which goes by the agent's id. */
export const payerOf = ({ agent = 'claude', model = 'default' }: Account): Payer => ({
  account: agent,
  model: model.toLowerCase(),
});

/** Of the pauses that cover a payer, the one that ends last. It may be over. */
export function lastPause(pauses: readonly Pause[], { account, model }: Payer): Pause | undefined {
  return pauses
    .filter((one) => one.account === account)
    .filter(({ models }) => models?.some((name) => model.includes(name)) ?? true)
    .sort((a, b) => b.until - a.until)[0];
}

/**
 * The pause that a failure begins, if `last` does not cover it already. It `isNews` unless the same
 * trouble merely goes on.
 */
export function pauseAfter(
  { message: reason, resetsAt = 0, models }: RunFailure,
  { account, model }: Payer,
  last: Pause | undefined,
  now: number,
): { pause: Pause; isNews: boolean } | undefined {
  const isInForce = last !== undefined && last.until > now;
  const scope = { account, models: models && [...models, model], reason };
  if (resetsAt > now) {
    if (isInForce && last.until >= resetsAt) return undefined;
    return {
      pause: { ...scope, since: isInForce ? last.since : now, until: resetsAt },
      isNews: true,
    };
  }
  if (isInForce) return undefined;

  const { firstMs, longestMs, sameTroubleMs } = LIMITS.backOff;
  // A limit that outlasts its reset, as by a clock that is ahead, is the same trouble too.
  const isLikeLast = last?.failedTries !== undefined || resetsAt > 0;
  const earlier = last && isLikeLast && now - last.until < sameTroubleMs ? last : undefined;
  const failedTries = (earlier?.failedTries ?? 0) + 1;
  const until = now + Math.min(firstMs * 2 ** (failedTries - 1), longestMs);
  return {
    pause: { ...scope, since: earlier?.since ?? now, until, failedTries },
    isNews: !earlier,
  };
}
