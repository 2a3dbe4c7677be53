import { readdirSync } from 'node:fs';
import { sep } from 'node:path';
import { ifPresent, LogError } from './log-error';

/** No dot and no slash, so a category can neither leave the folder nor break up a cursor. */
export const CATEGORY = String.raw`\w[\w-]{0,127}`;

const ONLY_CATEGORY = new RegExp(`^${CATEGORY}$`);
const FILE_NAME = new RegExp(String.raw`^(${CATEGORY})-(\d{4}-\d\d-\d\d)\.log$`);

/** One category's entries of one day. */
export interface LogFile {
  path: string;
  category: string;
  /** As `YYYY-MM-DD`. */
  date: string;
  /** The date's digits, such as 20260405. */
  day: number;
}

export function checkCategory(category: string): void {
  if (typeof category === 'string' && ONLY_CATEGORY.test(category)) return;
  throw new LogError(
    'bad-category',
    `A category is 1 to 128 letters, digits, "_" and "-", not ${JSON.stringify(category)}`,
  );
}

/** The `YYYY-MM-DD` with which a timestamp starts. */
export function dateOf(ts: string): string {
  return ts.slice(0, 10);
}

export function dayOf(ts: string): number {
  return Number(dateOf(ts).replaceAll('-', ''));
}

export function pathOf(dir: string, category: string, date: string): string {
  return `${dir}${sep}${category}-${date}.log`;
}

/** The log files in a folder, oldest first. Anything else there is left alone. */
export function listFiles(dir: string, categories?: readonly string[]): LogFile[] {
  const files: LogFile[] = [];
  for (const item of ifPresent(dir, () => readdirSync(dir, { withFileTypes: true })) ?? []) {
    const [, category, date] = FILE_NAME.exec(item.name) ?? [];
    if (!category || !date || item.isDirectory()) continue;
    if (categories && !categories.includes(category)) continue;
    files.push({ path: pathOf(dir, category, date), category, date, day: dayOf(date) });
  }
  return files.sort((a, b) => a.day - b.day);
}
