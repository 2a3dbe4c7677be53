import { useSyncExternalStore } from 'react';

const TIME = { hour: 'numeric', minute: '2-digit' } as const;
const DAY = { month: 'short', day: 'numeric' } as const;
const formats = {
  time: new Intl.DateTimeFormat(undefined, TIME),
  day: new Intl.DateTimeFormat(undefined, DAY),
  both: new Intl.DateTimeFormat(undefined, { ...DAY, ...TIME }),
  full: new Intl.DateTimeFormat(undefined, { dateStyle: 'full', timeStyle: 'medium' }),
};

/** A timer set for midnight would be late after the machine has slept. */
function everyMinute(look: () => void) {
  const timer = setInterval(look, 60_000);
  return () => clearInterval(timer);
}

/** A moment in the reader's time zone: the time for today, else the day too, or that alone if `short`. */
export function Clock({ at, short }: { at: string; short?: boolean }) {
  const today = useSyncExternalStore(everyMinute, () => new Date().toDateString());
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return null;
  const isToday = date.toDateString() === today;
  return (
    <time dateTime={at} title={formats.full.format(date)}>
      {formats[isToday ? 'time' : short ? 'day' : 'both'].format(date)}
    </time>
  );
}
