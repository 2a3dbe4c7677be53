import type { Price, Share, Tokens, Usage } from '../run';

/** What a run has used, as its agent reports it. */
export interface Spent {
  /** Only where the agent reports dollars. */
  costUsd?: number;
  tokens?: Tokens;
}

/** That of a large model, so that a budget stops a smaller one early rather than late. */
export const ASSUMED_PRICE: Price = { input: 5, cached: 0.5, output: 30 };

export const NO_TOKENS: Tokens = { input: 0, cached: 0, output: 0 };

export const addTokens = (a: Tokens, b: Tokens): Tokens => ({
  input: a.input + b.input,
  cached: a.cached + b.cached,
  output: a.output + b.output,
});

/**
 * What a call to the model has used. Some servers report nothing, and then a token counts as four
 * bytes, so that a budget still holds.
 */
export function tokensOfCall(
  reported: Tokens | undefined,
  bytes: { sent: number; received: number },
): Tokens {
  if (reported && reported.input + reported.cached + reported.output > 0) return reported;
  return { input: Math.ceil(bytes.sent / 4), cached: 0, output: Math.ceil(bytes.received / 4) };
}

/** Puts a price on the tokens, unless the agent has done so itself. */
export function usageOf({ costUsd = 0, tokens = NO_TOKENS }: Spent, price = ASSUMED_PRICE): Usage {
  const { input, cached, output } = tokens;
  if (costUsd > 0 || input + cached + output === 0) return { costUsd, tokens };
  const estimatedUsd = (input * price.input + cached * price.cached + output * price.output) / 1e6;
  return { costUsd, tokens, estimatedUsd };
}

function addUsage(a: Usage, b: Usage): Usage {
  const sum = { costUsd: a.costUsd + b.costUsd, tokens: addTokens(a.tokens, b.tokens) };
  if (a.estimatedUsd === undefined && b.estimatedUsd === undefined) return sum;
  return { ...sum, estimatedUsd: (a.estimatedUsd ?? 0) + (b.estimatedUsd ?? 0) };
}

export const totalOf = (shares: Share[]): Usage => shares.reduce(addUsage, usageOf({}));

/** Adds a try to the share of the agent and model that made it. */
export function withShare(shares: Share[], more: Share): Share[] {
  const same = shares.find(({ agent, model }) => agent === more.agent && model === more.model);
  if (!same) return [...shares, more];
  return shares.map((one) => (one === same ? { ...one, ...addUsage(one, more) } : one));
}
