import { timeIn } from '../../src/text/time';

const now = Date.parse('2027-01-02T12:00Z');

test.each([
  ['2027-01-04T08:00Z', 'Europe/Berlin', 'Mon 4 Jan, 09:00 CET'],
  ['2027-07-04T22:05Z', 'Europe/Berlin', 'Mon 5 Jul, 00:05 CEST'],
  ['2027-01-04T03:00Z', 'America/New_York', 'Sun 3 Jan, 22:00 GMT-5'],
  ['2028-02-29T01:00Z', 'UTC', 'Tue 29 Feb 2028, 01:00 UTC'],
])('%s in %s is worded as %s', (at, zone, words) => {
  expect(timeIn(Date.parse(at), zone, now)).toBe(words);
});
