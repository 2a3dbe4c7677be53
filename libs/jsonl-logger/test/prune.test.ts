import { basename } from 'node:path';
import { DAY_MS, fixture } from './fixture';

/** Logs of five days in a row, and a restart that moves the clock, may write, and prunes. */
function history() {
  const { open, clock } = fixture();
  const start = (daysLater: number, { writes = true } = {}) => {
    clock.ms += daysLater * DAY_MS;
    const logs = open();
    if (writes) logs.append('chat', { n: 1 });
    const pruned = logs.prune(90).map((path) => basename(path));
    logs.close();
    return pruned;
  };
  for (const days of [0, 1, 1, 1, 1]) start(days);
  return start;
}

test('starts with the clock far ahead delete nothing, though they write logs', () => {
  const start = history();
  expect([365, 0, 0, 1, 1, 400, -767, 365].flatMap((days) => start(days))).toEqual([]);
});

test('once the clock is right again, logs go on their day', () => {
  const start = history();
  start(365);
  start(-365);
  for (let day = 5; day <= 90; day++) expect(start(1)).toEqual([]);
  expect(start(1)).toEqual(['chat-2026-04-05.log']);
});

test('a log written with the clock far behind is not deleted as soon as it is set right', () => {
  const start = history();
  expect([-3650, 3650, 1].flatMap((days) => start(days))).toEqual([]);
});

test.each([true, false])(
  'after a year off, old logs go on the thirtieth day (writes: %s)',
  (writes) => {
    const start = history();
    for (let day = 1; day < 30; day++) expect(start(day === 1 ? 365 : 1, { writes })).toEqual([]);
    expect(start(1, { writes })).toHaveLength(5);
  },
);

test('a program that logs daily and prunes seldom is believed', () => {
  const { logs, clock } = fixture();
  logs.append('chat', { n: 0 });
  clock.ms += 10 * DAY_MS;
  expect(logs.prune(1)).toEqual([]);
  for (let n = 0; n < 40; n++, clock.ms += DAY_MS) logs.append('chat', { n });
  expect(logs.prune(1)).toHaveLength(40);
});
