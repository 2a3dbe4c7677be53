export interface TelegramEntity {
  type: string;
  offset: number;
  length: number;
  url?: string;
  language?: string;
}

export interface Formatted {
  text: string;
  entities: TelegramEntity[];
}

export interface TelegramButton {
  label: string;
  data: string;
  style?: string;
}

export interface Upload {
  name: string;
  bytes: Buffer;
}

/** A message of either side. Ids count up in each chat, so they repeat across chats. */
export interface ChatMessage extends Formatted {
  id: number;
  chatId: number;
  topicId?: number;
  deleted: boolean;
}

/** A message from the bot. The object is live: an edit or a deletion changes it. */
export interface BotMessage extends ChatMessage {
  buttons: TelegramButton[];
  /** Buttons that an edit has removed, newest first. */
  formerButtons: TelegramButton[];
  file?: Upload & { kind: 'document' | 'photo' };
  /** The same for the photos that were sent together. */
  albumId?: number;
  replyTo?: number;
  silent: boolean;
  /** Whether Telegram was free to fetch a link in it. */
  preview: boolean;
  edits: number;
  /** By `performance.now()`, like `changedAt`, which an edit moves. */
  sentAt: number;
  changedAt: number;
}

export interface TelegramDraft extends Formatted {
  chatId: number;
  topicId?: number;
  draftId: number;
  canStop: boolean;
  sentAt: number;
}

export type Json = Record<string, unknown>;
export type RawUpdate = Json & { update_id: number };

/** One request. Its parameters are decoded: numbers, booleans and nested JSON are values. */
export interface TelegramCall {
  method: string;
  params: Json;
  /** By `performance.now()`. */
  at: number;
  /** Set once the call has taken effect, even if its answer was then lost. */
  result?: unknown;
  /** Telegram's description, or the name of the injected fault. */
  error?: string;
}

/** An answer with `ok: false`. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    description: string,
    readonly parameters?: Json,
  ) {
    super(description);
  }
}

export const badRequest = (detail: string) => new Refusal(400, `Bad Request: ${detail}`);

export const flood = (seconds: number) =>
  new Refusal(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds });

export const secondPoller = () =>
  new Refusal(
    409,
    'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running',
  );

export const unknownMethod = () => new Refusal(404, 'Not Found: method not found');

export const MEGABYTE = 1024 * 1024;
