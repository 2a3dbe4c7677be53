import { existsSync } from 'node:fs';
import { messageOf } from '@citadel/plain-text';
import Sqlite from 'libsql';
import { databaseFile, type Home } from '../home/home';
import { Refusal } from '../refusal';

/**
 * Whether a bot holds this home. Throws if its database is damaged. A `Database` would not do: its
 * prepared statements keep the lock after `close`, and no bot could start meanwhile.
 */
export function isRunning(home: Home): boolean {
  const file = databaseFile(home);
  if (!existsSync(file)) return false;
  const sqlite = new Sqlite(file, { timeout: 0 });
  try {
    sqlite.exec('PRAGMA locking_mode = EXCLUSIVE; SELECT count(*) FROM sqlite_schema');
    return false;
  } catch (error) {
    if (/locked|busy/i.test(messageOf(error))) return true;
    throw new Refusal(
      `${file} cannot be read: ${messageOf(error)}. Restore it, or move it away and lose what was queued.`,
    );
  } finally {
    sqlite.close();
  }
}
