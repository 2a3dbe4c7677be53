import { ParseError, TelegramApiError } from 'node-telegram-bot-api';
import { reasonOf } from '@citadel/http';
import { ChatError, type ChatFault } from '../chat-error';

/** Anchored, since a description can go on to quote a link from the message. */
const BAD_REQUESTS: [RegExp, ChatFault][] = [
  [/^(can't parse (entities|MessageEntity)|entit(y|ies)[ _]|wrong http url)/i, 'formatting'],
  [/^(message to \w+ not found|message can't be edited|MESSAGE_ID_INVALID)/, 'message-gone'],
  [/^(message thread not found|TOPIC_(CLOSED|DELETED|ID_INVALID))/, 'topic-gone'],
];

/** A wrong token, a timeout or a conflict can go away, so the message is kept and tried again. */
const TEMPORARY = [401, 408, 409];

/** An answer in which Telegram says no. */
export class TelegramRefusal extends ChatError {
  constructor(
    readonly status: number,
    /** Telegram's description, without its "Bad Request: ". */
    readonly reason: string,
    retryAfter = 1,
  ) {
    const retryAfterMs = status === 429 ? retryAfter * 1000 : undefined;
    super(faultOf(status, reason), `Telegram answered ${status}: ${reason}`, retryAfterMs);
  }
}

function faultOf(status: number, reason: string): ChatFault {
  if (status === 429) return 'flood';
  if (status >= 500 || TEMPORARY.includes(status)) return 'unavailable';
  return BAD_REQUESTS.find(([pattern]) => pattern.test(reason))?.[1] ?? 'refused';
}

export function isRefusal(error: unknown, status: number, reason = /^/): boolean {
  return error instanceof TelegramRefusal && error.status === status && reason.test(error.reason);
}

/** Takes only the message from the client's error, since its other fields can hold the token. */
export function toChatError(error: unknown, token: string): ChatError {
  const redact = (text: string) => text.replaceAll(token.replace(/^\d+:/, ''), '[secret]');
  if (error instanceof TelegramApiError && error.errorCode && error.description) {
    const reason = redact(error.description.replace(/^Bad Request: /, ''));
    return new TelegramRefusal(error.errorCode, reason, error.retryAfter);
  }
  return new ChatError('unavailable', `Telegram cannot be reached: ${redact(detailOf(error))}`);
}

function detailOf(error: unknown): string {
  if (error instanceof ParseError || error instanceof TelegramApiError)
    return 'the answer did not come from a Bot API server';
  return reasonOf(error);
}
