import { messageOf } from '@citadel/plain-text';
import { CannotStore } from '../home/database';
import type { Log } from '../home/log';
import { isExpected } from '../refusal';
import { NotFound } from './find-spec';
import { refusal, type Reply } from './request';

/** An error as a reply. One that nobody foresaw also goes to the log. */
export function errorReply(log: Log, error: unknown): Reply {
  // The inbox handles the message again once the disk has room.
  if (error instanceof CannotStore) throw error;
  if (error instanceof NotFound) return refusal(error.message, error.button);
  if (isExpected(error)) return refusal(messageOf(error));
  log.error(error);
  return refusal(`⚠️ Citadel failed at this: ${messageOf(error)}`);
}
