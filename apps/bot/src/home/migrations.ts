/**
 * The database's schema version is the number of these that it has run. A released entry never
 * changes: add another.
 */
export const MIGRATIONS = [
  `
  CREATE TABLE inbox (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    bot TEXT NOT NULL,
    update_id INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    incoming TEXT, -- NULL once handled
    UNIQUE (bot, update_id)
  );
  CREATE INDEX inbox_waiting ON inbox (seq) WHERE incoming IS NOT NULL;

  CREATE TABLE runs (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    worker TEXT NOT NULL,
    state TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    run TEXT -- NULL once done
  );
  CREATE INDEX runs_by_state ON runs (state, project, worker, seq);

  CREATE TABLE jobs (
    project TEXT NOT NULL,
    spec_id TEXT NOT NULL,
    job TEXT NOT NULL,
    PRIMARY KEY (project, spec_id)
  );

  CREATE TABLE outbox (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL,
    slot TEXT,
    posted_at INTEGER NOT NULL,
    parked INTEGER NOT NULL DEFAULT 0,
    letter TEXT NOT NULL,
    file BLOB
  );
  CREATE INDEX outbox_by_chat ON outbox (parked, chat_id, seq);
  CREATE INDEX outbox_by_slot ON outbox (slot) WHERE slot IS NOT NULL;

  CREATE TABLE sent (
    bot TEXT NOT NULL,
    chat_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    sent_at INTEGER NOT NULL,
    slot TEXT,
    piece INTEGER NOT NULL,
    spec_id TEXT,
    about TEXT,
    has_buttons INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (bot, chat_id, message_id)
  );
  CREATE INDEX sent_by_slot ON sent (slot) WHERE slot IS NOT NULL;
  CREATE INDEX sent_by_spec ON sent (spec_id) WHERE spec_id IS NOT NULL;

  CREATE TABLE buttons (data TEXT PRIMARY KEY, action TEXT NOT NULL, drawn_at INTEGER NOT NULL);

  CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  `,
  `
  CREATE TABLE received (
    message TEXT PRIMARY KEY, -- bot:chat:message id
    fingerprint TEXT NOT NULL,
    received_at INTEGER NOT NULL
  ) WITHOUT ROWID;
  `,
];
