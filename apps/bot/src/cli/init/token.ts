import { text as readAll } from 'node:stream/consumers';
import { confirm, log, password } from '@clack/prompts';
import { ChatError } from '../../chat/chat-error';
import { identifyBot, removeWebhook, webhookHost } from '../../chat/telegram';
import type { TelegramAccess } from '../../chat/telegram';
import { readStored, saveAccount } from '../../home/account';
import { given } from '../../home/home';
import { Refusal } from '../../refusal';
import { telegramAccess } from '../telegram-access';
import { answer, type SetUp } from './options';

/** A bot whose token Telegram accepts. */
export interface KnownBot {
  access: TelegramAccess;
  username: string;
}

/** Finds a token that works, and stores it. Nothing if the user chooses to go without. */
export async function setUpToken(setUp: SetUp): Promise<KnownBot | undefined> {
  const { home, env, replace, interactive } = setUp;
  const stored = readStored(home).botToken;
  const flag = setUp.token === '-' ? await readAll(process.stdin) : setUp.token;
  const offered = tokenIn(flag) ?? given(env.TELEGRAM_BOT_TOKEN);

  let bot: KnownBot | undefined;
  if (offered) bot = await identify(offered, env);
  else if (interactive) bot = await askForToken(replace ? undefined : stored, env);
  else if (stored) bot = await identify(stored, env);
  else {
    throw new Refusal(
      'There is no terminal to ask for the bot token. Give --token, TELEGRAM_BOT_TOKEN or --no-telegram.',
    );
  }
  if (!bot) return undefined;

  const { token } = bot.access;
  if (stored && stored !== token && !replace && 'username' in (await tryToken(stored, env))) {
    throw new Refusal('Another token is stored, and it works. To replace it, add --replace.');
  }
  if (stored !== token) saveAccount(home, { botToken: token });
  log.success(`The token belongs to @${bot.username}.`);
  await clearWebhook(bot.access, setUp);
  return bot;
}

/** A token is often copied with what stands around it: quotes, a name, an address. */
const tokenIn = (text?: string) => /\d+:[\w-]{30,}/.exec(text ?? '')?.[0] ?? given(text);

async function identify(token: string, env: NodeJS.ProcessEnv): Promise<KnownBot> {
  const access = telegramAccess(token, env);
  return { access, username: (await identifyBot(access)).username };
}

/** Gives a refusal back. Any other fault says nothing about the token, and is thrown. */
function tryToken(token: string, env: NodeJS.ProcessEnv): Promise<KnownBot | ChatError> {
  return identify(token, env).catch((error: unknown) => {
    if (error instanceof ChatError && error.code === 'refused') return error;
    throw error;
  });
}

async function askForToken(first: string | undefined, env: NodeJS.ProcessEnv) {
  const message = 'Bot token, from /newbot at @BotFather (Enter to go without Telegram)';
  const ask = async () => tokenIn(await answer(password({ message })));
  for (let token = first ?? (await ask()); token; token = await ask()) {
    const result = await tryToken(token, env);
    if ('username' in result) return result;
    log.error(result.message);
  }
  return undefined;
}

async function clearWebhook(access: TelegramAccess, setUp: SetUp): Promise<void> {
  const host = await webhookHost(access);
  if (!host) return;
  const fact = `A webhook sends this bot's messages to ${host}.`;
  const agreed =
    setUp.removeWebhook ??
    (setUp.interactive &&
      (await answer(confirm({ message: `${fact} Remove it?`, initialValue: false }))));
  if (!agreed) throw new Refusal(`${fact} Add --remove-webhook, or give Citadel a bot of its own.`);
  await removeWebhook(access);
  log.success('Removed the webhook.');
}
