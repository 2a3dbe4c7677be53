import { setTimeout as sleep } from 'node:timers/promises';
import type { Chat } from '../../chat/chat';
import { ChatError } from '../../chat/chat-error';
import { identifyBot, type TelegramAccess } from '../../chat/telegram';
import type { Home } from '../../home/home';
import type { Log } from '../../home/log';
import { pair } from '../pairing/pair';

const RETRY_MS = 2000;

interface Waiting {
  home: Home;
  chat: Chat;
  access: TelegramAccess;
  log: Log;
  signal: AbortSignal;
}

/** Offers one link after another, until someone has paired or `signal` aborts. */
export async function awaitOwner(waiting: Waiting): Promise<number | undefined> {
  const { home, chat, log, signal } = waiting;
  log.info('No owner is set, so nobody is served yet. Pair below, or set CITADEL_OWNER_ID.');
  const username = await usernameOf(waiting);
  while (username !== undefined && !signal.aborted) {
    const ownerId = await pair({ home, chat, username, signal, show: (text) => log.info(text) });
    if (ownerId === undefined) continue;
    log.info(`Paired with Telegram user ${ownerId}.`);
    return ownerId;
  }
  return undefined;
}

/** A service may well start before the network does. */
async function usernameOf({ access, log, signal }: Waiting): Promise<string | undefined> {
  for (let tries = 0; !signal.aborted; tries++) {
    try {
      return (await identifyBot(access)).username;
    } catch (error) {
      if (!(error instanceof ChatError) || error.code === 'refused') throw error;
      if (tries === 0) log.warn(`${error.message}. Citadel keeps trying.`);
      await sleep(error.retryAfterMs ?? RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }
  return undefined;
}
