import type { Database } from '../home/database';
import { HOUR_MS } from '../limits';
import type { Outbox } from '../outbox/outbox';
import type { Notices } from './notices';

/** Tells the owner of a full disk, at most hourly. */
export function watchDisk(db: Database, outbox: Outbox, notices: Notices): void {
  let toldAt = -Infinity;
  db.onCannotStore = ({ message }) => {
    if (Date.now() - toldAt < HOUR_MS) return;
    toldAt = Date.now();
    const text = `${message}. Make room on that disk. Your messages wait until then.`;
    notices.log('warn', text);
    void outbox.alarm(text);
  };
}
