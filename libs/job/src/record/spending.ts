import type { Evidence, WorkShare } from '@citadel/spec-store';
import type { Share } from '@citadel/worker-runner';

type Spending = Pick<Evidence, 'costUsd' | 'shares'>;

/** What a run has used. Version 0.1.0 stored only its dollars. */
export interface RunSpending {
  costUsd: number;
  role?: WorkShare['role'];
  shares?: Share[];
}

/** The evidence's figures, with those of one more run. */
export function spendingWith(soFar: Spending, run: RunSpending): Spending {
  const { role = 'developer' } = run;
  const shares = (soFar.shares ?? []).map((share) => ({ ...share }));
  // Version 0.1.0 stored no shares, and had only Claude Code.
  const isClaudesAgain = role === 'developer' && run.shares?.[0]?.agent === 'claude';
  if (shares.length === 0 && soFar.costUsd > 0 && run.shares?.length && !isClaudesAgain) {
    shares.push({ role: 'developer', agent: 'claude', costUsd: soFar.costUsd, tokens: 0 });
  }
  for (const { agent, model, fallback, costUsd, tokens } of run.shares ?? []) {
    const isSame = (one: WorkShare) =>
      one.role === role && one.agent === agent && one.model === model && one.fallback === fallback;
    const share = shares.find(isSame) ?? { role, agent, model, fallback, costUsd: 0, tokens: 0 };
    if (!shares.includes(share)) shares.push(share);
    delete share.superseded;
    share.costUsd += costUsd;
    share.tokens += tokens.input + tokens.cached + tokens.output;
  }
  return { costUsd: soFar.costUsd + run.costUsd, shares };
}

/** The shares as a review begins. What earlier reviewers used still counts, but the verdict is not theirs. */
export const beforeReview = ({ shares }: Spending): Spending['shares'] =>
  shares?.map((share) => (share.role === 'reviewer' ? { ...share, superseded: true } : share));
