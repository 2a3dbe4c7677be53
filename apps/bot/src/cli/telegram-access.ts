import type { TelegramAccess } from '../chat/telegram';
import { given } from '../home/home';

export function telegramAccess(token: string, env: NodeJS.ProcessEnv): TelegramAccess {
  return { token, apiRoot: given(env.TELEGRAM_API_ROOT) };
}
