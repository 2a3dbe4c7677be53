import { onCleanUp, scratchDir, until } from '@citadel/test-kit';
import { Database } from '../../src/home/database';
import { openHome } from '../../src/home/home';
import { Secrets } from '../../src/home/secrets';
import { Outbox } from '../../src/outbox/outbox';
import { connect } from '../telegram/connect';

export function openDatabase(dir = scratchDir()) {
  const db = new Database(openHome({ CITADEL_HOME: dir }));
  onCleanUp(() => db.close());
  return db;
}

/** Makes every write fail as on a full disk, until the function that it gives is called. */
export function fillDisk(db: Database) {
  db.run('CREATE TABLE ballast (bytes BLOB)');
  for (const table of ['inbox', 'outbox', 'sent']) {
    for (const change of ['INSERT', 'UPDATE', 'DELETE']) {
      db.run(`CREATE TRIGGER ${table}_${change} AFTER ${change} ON ${table}
              BEGIN INSERT INTO ballast VALUES (zeroblob(100000)); END`);
    }
  }
  db.all('PRAGMA max_page_count = 1');
  return () => void db.all('PRAGMA max_page_count = 1000000');
}

/** A real outbox and database, sending to the fake Telegram. */
export async function openOutbox(timeoutMs?: number) {
  const { telegram, chat, place, warnings } = await connect({}, timeoutMs);
  const db = openDatabase();
  const log = { info: () => undefined, warn: (line) => warnings.push(line), error: console.error };
  const secrets = new Secrets({ dashboardToken: '' }, {});
  const outbox = new Outbox({ chat, db, log, secrets, ownerPlace: place });
  onCleanUp(() => outbox.close());
  return {
    ...{ telegram, chat, db, outbox, place, warnings, secrets },
    post: (...texts) => texts.forEach((text) => outbox.post(place, { text })),
    /** The chat, once nothing more is being sent. */
    async arrived() {
      await until(() => !outbox.busy);
      return telegram.messages.map(({ text }) => text);
    },
  };
}
