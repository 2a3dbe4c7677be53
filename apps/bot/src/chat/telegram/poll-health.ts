import { messageOf } from '@citadel/plain-text';
import { ChatError } from '../chat-error';
import { isRefusal } from './failure';

export interface TelegramLog {
  info(message: string): void;
  warn(message: string): void;
}

const ADVICE = {
  webhook:
    'This bot has a webhook, so Telegram sends its messages elsewhere. Remove it with the Bot API method deleteWebhook, or give Citadel a bot of its own.',
  otherPoller:
    "Another program is polling with this bot's token, and may take messages that are meant for Citadel. Stop it, or revoke the token at @BotFather.",
};

type Trouble = keyof typeof ADVICE | 'telegram' | 'store';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;
const OTHER_POLLER_GONE_MS = 60_000;

/** Says once what is wrong with polling, and once that it is well again. */
export class PollHealth {
  readonly #troubles = new Set<Trouble>();
  #failures = 0;
  #failedAt = 0;

  constructor(private readonly log: TelegramLog) {}

  /** After a failure, a poll that returns at once shows soonest that the trouble is over. */
  get wantsQuickPoll(): boolean {
    return this.#troubles.size > 0 && !this.#troubles.has('otherPoller');
  }

  /** Gives the time to pause before the next try. */
  failed(error: unknown): number {
    const trouble = troubleOf(error);
    if (!this.#troubles.has(trouble)) this.log.warn(describe(trouble, error));
    this.#troubles.add(trouble);
    this.#failedAt = Date.now();
    const backoff = Math.min(FIRST_PAUSE_MS * 2 ** this.#failures++, LONGEST_PAUSE_MS);
    return Math.max(backoff, (error instanceof ChatError && error.retryAfterMs) || 0);
  }

  succeeded(updates: number): void {
    this.#failures = 0;
    if (this.#troubles.size === 0) return;
    // Two pollers both get updates. Only a poll that waited its full time shows that the other is gone.
    const undisturbed = updates === 0 || Date.now() - this.#failedAt > OTHER_POLLER_GONE_MS;
    if (this.#troubles.has('otherPoller') && !undisturbed) return;
    this.#troubles.clear();
    this.log.info('Receiving messages from Telegram again.');
  }
}

function troubleOf(error: unknown): Trouble {
  if (isRefusal(error, 409)) return isRefusal(error, 409, /webhook/i) ? 'webhook' : 'otherPoller';
  return error instanceof ChatError ? 'telegram' : 'store';
}

function describe(trouble: Trouble, error: unknown): string {
  const detail = messageOf(error);
  if (trouble === 'telegram') return `${detail}. Citadel keeps trying.`;
  if (trouble === 'store')
    return `Messages cannot be stored: ${detail}. They wait at Telegram, and Citadel keeps trying.`;
  return ADVICE[trouble];
}
