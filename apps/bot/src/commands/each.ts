import { messageOf } from '@citadel/plain-text';
import { CannotStore } from '../home/database';
import type { Message } from '../outbox/message';
import { isExpected, Refusal } from '../refusal';
import type { Request } from './request';

/** An error as a reply. One that nobody foresaw also goes to the log. */
export function errorReply({ log }: Request['bot'], error: unknown): Message {
  // The inbox handles the message again once the disk has room.
  if (error instanceof CannotStore) throw error;
  if (isExpected(error)) {
    return {
      text: messageOf(error),
      buttons: error instanceof Refusal ? [error.buttons ?? []] : [],
    };
  }
  log.error(error);
  return { text: `⚠️ Citadel failed at this: ${messageOf(error)}` };
}

/** Acts on several ids in turn. One that is refused does not hold up the others. */
export async function each(
  { bot }: Request,
  ids: readonly string[],
  act: (id: string) => Promise<Message>,
): Promise<Message[]> {
  const replies: Message[] = [];
  for (const id of ids)
    replies.push(await act(id).catch((error: unknown) => errorReply(bot, error)));
  return replies;
}
