/**
 * Words a moment as "Mon 4 Jan, 09:00 CET", in the machine's zone if none is given. It never says
 * "today", since a message may be read much later. The year is there unless it is that of `now`.
 */
export function timeIn(
  at: Date | number,
  timeZone?: string,
  now: Date | number = Date.now(),
): string {
  const format = new Intl.DateTimeFormat('en-GB', {
    timeZone,
    timeZoneName: 'short',
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  });
  const partsOf = (moment: Date | number) =>
    Object.fromEntries(format.formatToParts(moment).map(({ type, value }) => [type, value]));
  const { weekday, day, month, year, hour, minute, timeZoneName } = partsOf(at);
  const date = [weekday, day, month, ...(year === partsOf(now).year ? [] : [year])].join(' ');
  return `${date}, ${hour}:${minute} ${timeZoneName}`;
}
