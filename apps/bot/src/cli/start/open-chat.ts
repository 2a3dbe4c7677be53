import type { Chat } from '../../chat/chat';
import type { Account } from '../../home/account';
import type { Home } from '../../home/home';
import type { ConsoleLog } from '../../home/log';
import { telegramAccess } from '../telegram-access';

/** The chat, and whom it serves. */
export interface OpenChat {
  chat: Chat;
  ownerId: number;
}

interface OpenChatOptions {
  home: Home;
  account: Account;
  env: NodeJS.ProcessEnv;
  log: ConsoleLog;
  signal: AbortSignal;
  /** Ctrl-C in the terminal chat. */
  onInterrupt: () => void;
}

/** Telegram if there is a token, else the terminal. Nothing if `signal` aborts before pairing. */
export async function openChat(options: OpenChatOptions): Promise<OpenChat | undefined> {
  const { account, env, log, onInterrupt } = options;
  if (!account.botToken) {
    const { createTerminalChat, TERMINAL_OWNER } = await import('../../chat/terminal');
    log.info('There is no bot token, so the chat is here. Try /help. For Telegram: citadel init');
    const chat = createTerminalChat({ input: process.stdin, output: process.stdout, onInterrupt });
    log.aside = chat.aside;
    return { chat, ownerId: TERMINAL_OWNER };
  }

  const { createTelegramChat } = await import('../../chat/telegram');
  const access = telegramAccess(account.botToken, env);
  const chat = createTelegramChat({ ...access, log });
  const ownerId =
    account.ownerId ??
    (await (await import('./await-owner')).awaitOwner({ ...options, chat, access }));
  return ownerId === undefined ? undefined : { chat, ownerId };
}
