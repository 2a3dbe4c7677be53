import { anyOf, didYouMean } from '../schema/did-you-mean';

/** What is wrong with the time zone in `field`, if one is set. */
export function timezoneProblems(field: string, name: string | undefined): string[] {
  if (name === undefined || isTimezone(name)) return [];
  const zones = Intl.supportedValuesOf('timeZone');
  const city = `/${name.trim().replaceAll(' ', '_').toLowerCase()}`;
  const meant = zones.find((zone) => zone.toLowerCase().endsWith(city)) ?? name;
  const mend = didYouMean(meant, zones) ?? 'Use a name such as "Europe/Berlin" or "UTC".';
  return [`"${field}" is ${anyOf([name])}, which is no time zone. ${mend}`];
}

function isTimezone(name: string): boolean {
  // Only some versions of Node take an offset, and it knows nothing of daylight saving.
  if (!/^[a-z]/i.test(name)) return false;
  try {
    new Intl.DateTimeFormat('en', { timeZone: name });
    return true;
  } catch {
    return false;
  }
}
