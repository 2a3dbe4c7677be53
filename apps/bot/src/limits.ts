const MB = 1024 * 1024;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** The bot's limits, as docs/reliability.md lists them. */
export const LIMITS = {
  /** Messages waiting for one worker. */
  queuedRuns: 1000,
  /** A read-only run that keeps being interrupted may be the cause, so then the owner decides. */
  starts: 5,
  /** Resumptions of a job that crashes each time without having got any further. */
  stalledResumes: 5,
  /** The pause after an overload or an outage. It doubles while the trouble lasts. */
  backOff: { firstMs: 5000, longestMs: 5 * 60_000, sameTroubleMs: HOUR_MS / 2 },
  /** How often one pull request's red CI goes to its developer. */
  ciMends: 3,
  /** The pause between two looks at a project's pull requests. It doubles while nothing changes. */
  poll: { firstMs: 2000, longestMs: 30_000 },
  /** Telegram's limits for bots. */
  downloadBytes: 20 * MB,
  uploadBytes: 50 * MB,
  /** A larger picture is more than the model takes, and goes to the worker as a file. */
  imageBytes: 3.75 * MB,
  /** An older order to a writing worker is confirmed first. */
  orderAgeMs: HOUR_MS,
  /** How long a handled update is remembered. Telegram serves one for a day at most. */
  duplicateMs: 2 * DAY_MS,
  /** How long buttons, replies, sent files and undelivered messages are remembered. */
  memoryMs: 90 * DAY_MS,
  /** How long a project's last snapshot stays, to make the next one quick. */
  idleSnapshotMs: 7 * DAY_MS,
};
