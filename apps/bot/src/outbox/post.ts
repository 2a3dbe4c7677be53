import type { Chat, Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { Log } from '../home/log';
import type { Letters } from './letters';
import type { Sent } from './sent';

/** What the couriers of all chats share. */
export interface Post {
  chat: Chat;
  db: Database;
  letters: Letters;
  sent: Sent;
  log: Log;
  /** The owner's private chat, which takes what cannot be delivered elsewhere. */
  ownerPlace: Place;
  closing: AbortSignal;
  alarm: (text: string) => Promise<boolean>;
  wake(chatId: number): void;
}
