/** What went wrong with a call to the chat, by what the caller should do about it. */
export type ChatFault =
  /** Rate limited: try again after `retryAfterMs`. */
  | 'flood'
  /** A network fault or a 5xx: try again later. The message may have arrived. */
  | 'unavailable'
  /** The formatting was refused: plain text may pass. */
  | 'formatting'
  /** The message to edit or remove is no longer there. */
  | 'message-gone'
  /** The topic is closed or deleted: the chat itself may still work. */
  | 'topic-gone'
  /** Repeating the call will not help. */
  | 'refused';

/** Its message never holds the bot token, and it has no `cause` that could. */
export class ChatError extends Error {
  override readonly name = 'ChatError';
  readonly isCitadelError = true;

  constructor(
    readonly code: ChatFault,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}
