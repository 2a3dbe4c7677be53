import { doubtAbout } from '../src/runs/hold';
import { lastPause, pauseAfter, payerOf } from '../src/workers/accounts/pause';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const payer = payerOf({ model: 'sonnet' });
const OUTAGE = { code: 'api-error', message: 'Down.', temporary: true } as const;
const limit = (resetsAt, models?) => ({ ...OUTAGE, resetsAt, models });

test('a limit is news once, however many runs meet it, and so is the next', () => {
  const { pause, isNews } = pauseAfter(limit(HOUR), payer, undefined, 0);
  expect([pause.until, isNews]).toEqual([HOUR, true]);
  expect(pauseAfter(limit(HOUR), payer, pause, 1)).toBeUndefined();
  expect(pauseAfter(OUTAGE, payer, pause, 1)).toBeUndefined();
  expect(pauseAfter(limit(2 * HOUR), payer, pause, HOUR + 1).isNews).toBe(true);
});

test('a limit that outlasts its reset is tried again shortly, in silence', () => {
  const { pause } = pauseAfter(limit(HOUR), payer, undefined, 0);
  const again = pauseAfter(limit(HOUR), payer, pause, HOUR);
  expect(again).toMatchObject({ pause: { until: HOUR + 5000 }, isNews: false });
});

test('an outage is news once, and its pauses double up to five minutes', () => {
  const steps = [];
  let last;
  for (let tries = 0; tries < 8; tries++) {
    const now = last?.until ?? 0;
    const { pause, isNews } = pauseAfter(OUTAGE, payer, last, now);
    steps.push(`${(pause.until - now) / 1000}${isNews ? '!' : ''}`);
    last = pause;
  }
  expect(steps.join(' ')).toBe('5! 10 20 40 80 160 300 300');
  expect(pauseAfter(OUTAGE, payer, last, last.until + HOUR).isNews).toBe(true);
});

test("a model's limit holds up that model under any name, and no other model or account", () => {
  const { pause } = pauseAfter(limit(HOUR, ['opus']), payerOf({ model: 'best' }), undefined, 0);
  const holds = (model, more = {}) => !!lastPause([pause], { ...payerOf({ model }), ...more });
  expect(['best', 'claude-opus-5', 'sonnet'].map((model) => holds(model))).toEqual([
    true,
    true,
    false,
  ]);
  expect(holds('opus', { account: 'another' })).toBe(false);
});

test('an order to write does not grow old by waiting for a pause', () => {
  const pause = { account: 'claude', reason: '', since: 2 * HOUR, until: 7 * HOUR };
  const doubt = (sentAt, now) => doubtAbout({ sentAt } as any, now, pause)?.why;
  expect(doubt(3 * HOUR, 7 * HOUR + MINUTE)).toBeUndefined();
  expect(doubt(0, 7 * HOUR + MINUTE)).toBe('old');
  expect(doubt(3 * HOUR, 9 * HOUR)).toBe('old');
});
