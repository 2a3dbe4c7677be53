import { DAY_MS, rememberDays, trustedTime } from '../src';

const run = (first: number, length: number) => Array.from({ length }, (_, n) => first + n);
const STEADY = run(901, 100);

test.each([
  ['a steady clock is believed', [], 1000],
  ['so is a week off', [1007], 1007],
  ['a longer step is not', [1008], 1000],
  ['nor is a year', [1365], 1000],
  ['nor are many starts on the wrong day', Array(100).fill(1365), 1000],
  ['nor are different wrong days', [1365, 2000, 1200, 1365], 1000],
  ['nor is a clock that flips back and forth', Array(50).fill([1000, 1365]).flat(), 1000],
  ['days that pass after a jump count', run(1365, 29), 1028],
  ['the jump counts on the thirtieth day', run(1365, 30), 1394],
  ['a clock that is set right is believed at once', [1365, 1366, 1001], 1001],
  ['what was dated by a clock that was behind does not look old', [0, 1001], 28],
])('%s', (_, later, expected) => {
  const shown = [...STEADY, ...later];
  const remembered = shown.reduce((days, day) => rememberDays([...days, day]), []);
  expect(trustedTime(remembered, shown.at(-1) * DAY_MS + 5)).toBe(expected * DAY_MS + 5);
});
