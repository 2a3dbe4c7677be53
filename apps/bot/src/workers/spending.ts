import type { Cost } from '@citadel/jsonl-logger';
import type { Share } from '@citadel/worker-runner';
import { total } from '../text/units';

export type Spending = { [Key in 'costUsd' | 'tokens' | 'estimatedUsd']-?: NonNullable<Cost[Key]> };

/** A run's figures as the ledger keeps them: tokens only where there are no dollars. */
export function spendingOf(shares: Share[]): Spending {
  const unpriced = shares.filter(({ estimatedUsd }) => estimatedUsd !== undefined);
  return {
    costUsd: total(shares.map(({ costUsd }) => costUsd)),
    tokens: total(unpriced.map(({ tokens }) => total({ ...tokens }))),
    estimatedUsd: total(unpriced.map(({ estimatedUsd = 0 }) => estimatedUsd)),
  };
}
