import { creditsOf, unpricedTokens } from '@citadel/spec-store';
import { beforeReview, spendingWith } from '../src/record/spending';

const reviewedBy = (soFar, agent: string) =>
  spendingWith(
    { ...soFar, shares: beforeReview(soFar) },
    {
      costUsd: 0,
      role: 'reviewer',
      shares: [{ agent, costUsd: 0, tokens: { input: 9, cached: 0, output: 1 } }],
    },
  );

test('only the latest review is credited, and the tokens of all count', () => {
  const twice = ['gemini', 'codex'].reduce(reviewedBy, { costUsd: 0 });
  expect([creditsOf(twice), unpricedTokens(twice)]).toEqual(['Reviewed by Codex.', 20]);
  expect(creditsOf(reviewedBy(twice, 'gemini'))).toBe('Reviewed by Gemini.');
});

test('work from before shares were stored is credited to Claude Code', () => {
  expect(creditsOf(reviewedBy({ costUsd: 0.5 }, 'codex'))).toBe(
    'Built by Claude Code. Reviewed by Codex.',
  );
});
