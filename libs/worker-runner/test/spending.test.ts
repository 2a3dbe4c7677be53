import { NO_TOKENS, tokensOfCall } from '../src/agents/spending';

test('a call counts by its size only where the server reports no tokens', () => {
  const bytes = { sent: 4000, received: 39 };
  const reported = { input: 0, cached: 7, output: 1 };
  expect(tokensOfCall(reported, bytes)).toBe(reported);
  for (const nothing of [undefined, NO_TOKENS]) {
    expect(tokensOfCall(nothing, bytes)).toEqual({ input: 1000, cached: 0, output: 10 });
  }
});
