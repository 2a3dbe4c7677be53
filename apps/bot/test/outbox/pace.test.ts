import { Pace, RATES } from '../../src/outbox/pace';

test.each([
  ['draft', 20, 5000],
  ['draft', 40, 30_000],
  ['private', 5, 5000],
  ['group', 5, 5000],
  ['group', 20, 60_000],
] as const)(
  '%s live messages leave room for the answer in an allowance of %d in %d ms',
  (kind, calls, ms) => {
    for (const first of [true, false]) {
      const pace = new Pace(RATES[kind]);
      const times: number[] = [];
      for (let now = 0; now < 600_000; now = Math.max(now, pace.freeAt({ first }))) {
        pace.spend(now);
        times.push(now);
      }
      const busiest = Math.max(
        ...times.map((from) => times.filter((at) => at >= from && at <= from + ms).length),
      );
      expect(busiest).toBeLessThan(calls);
    }
  },
);

test('first words do not wait for the gap after a message, but do for a flood limit', () => {
  const pace = new Pace(RATES.group);
  pace.spend(1000);
  expect([pace.freeAt({ first: true }), pace.freeAt({ first: false })]).toEqual([0, 4600]);
  pace.blockedUntil = 9000;
  expect(pace.freeAt({ first: true })).toBe(9000);
});
