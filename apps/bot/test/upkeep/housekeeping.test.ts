import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, writeFiles } from '@citadel/test-kit';
import { openHome } from '../../src/home/home';
import { DAY_MS } from '../../src/limits';
import { tidy } from '../../src/upkeep/housekeeping';
import { openDatabase } from '../outbox/open';

/** A home with things that are new today, and a start so many days later that says which are left. */
function household() {
  const dir = scratchDir();
  const [db, home] = [openDatabase(dir), openHome({ CITADEL_HOME: dir })];
  const files = [join(home.files, 'shop/photo'), join(home.cache, 'shop/result')];
  for (const file of files) writeFiles('/', { [file]: '' });
  const today = Date.now();
  const rows = new Set(['inbox', 'runs', 'outbox', 'snapshots']);
  const table = (name: string) => ({
    prune: (...cutoffs: number[]) => today < Math.max(...cutoffs) && rows.delete(name),
    resume: () => undefined,
  });
  const [inbox, runs, outbox, safetyNet] = [...rows].map(table);
  const projects = [{ slug: 'shop', settings: { logRetentionDays: 0 } }];
  return async (daysLater: number) => {
    await tidy(
      { db, home, inbox, runs, outbox, projects, safetyNet } as any,
      today + daysLater * DAY_MS,
    );
    return rows.size + files.filter(existsSync).length;
  };
}

test('starts with the clock far ahead prune nothing, even if the very first is one', async () => {
  const start = household();
  for (const day of [365, 365, 0, 366, 900]) expect(await start(day)).toBe(6);
});

test('after a year off, what is old goes on the thirtieth day', async () => {
  const start = household();
  for (let day = -40; day <= 0; day++) await start(day);
  for (let day = 365; day < 365 + 29; day++) await start(day);
  // Handled updates and finished runs have had their two days.
  expect(await start(365 + 28)).toBe(4);
  expect(await start(365 + 29)).toBe(0);
});
