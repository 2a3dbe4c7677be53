import { identifyBot, webhookHost, type TelegramAccess } from '../../chat/telegram';
import { createClient } from '../../chat/telegram/client';
import { isRefusal } from '../../chat/telegram/failure';
import type { Account } from '../../home/account';
import { telegramAccess } from '../telegram-access';
import { about, type Finding } from './finding';

/** Long enough for another poller, whose wait ours has ended, to come back and end ours. */
const LISTEN_SECONDS = 3;

export async function examineTelegram(
  { botToken, ownerId }: Account,
  env: NodeJS.ProcessEnv,
  running: boolean,
): Promise<Finding[]> {
  const [token, owner] = [about('Token'), about('Owner')];
  if (!botToken) {
    return [token.warning('None, so the chat runs in the terminal. For Telegram: citadel init')];
  }
  const access = telegramAccess(botToken, env);
  const identity = await token.examine(async () =>
    token.ok(`Belongs to @${(await identifyBot(access)).username}.`),
  );
  return [
    identity,
    ownerId === undefined
      ? owner.warning('None, so nobody is served. Pair by the link of `citadel init` or `start`.')
      : owner.ok(`Telegram user ${ownerId}.`),
    ...(identity.level === 'ok' ? [await examineUpdates(access, running)] : []),
  ];
}

function examineUpdates(access: TelegramAccess, running: boolean): Promise<Finding> {
  const { ok, problem, examine } = about('Updates');
  return examine(async () => {
    const host = await webhookHost(access);
    if (host) {
      return problem(`A webhook sends them to ${host}. Run: citadel init --remove-webhook`);
    }
    if (running) return ok('No webhook. The running bot reports a second poller in its own log.');
    if (!(await hasPoller(access))) return ok('No webhook, and no other poller was seen.');
    return problem(
      'Another program is polling with this token. Stop it, or revoke the token at @BotFather.',
    );
  });
}

/** With no offset the call confirms nothing, so every update stays for the bot. */
async function hasPoller(access: TelegramAccess): Promise<boolean> {
  try {
    await createClient(access).call((api) => api.getUpdates({ timeout: LISTEN_SECONDS, limit: 1 }));
    return false;
  } catch (error) {
    if (isRefusal(error, 409)) return true;
    throw error;
  }
}
