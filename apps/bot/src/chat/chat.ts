import { fingerprint } from '@citadel/paths';
import type { Rich } from '../text/rich';

/** Where a conversation happens: a chat and, in a forum, one of its topics. */
export interface Place {
  chatId: number;
  topicId?: number;
}

export type Attachment =
  /** A picture counts as a file. Whether the model can see it is decided later, from its bytes. */
  | { kind: 'file' | 'voice'; fileId: string; name: string; bytes?: number }
  /** A sticker, a poll, a location: `what` names it for the owner. */
  | { kind: 'unsupported'; what: string };

interface Envelope {
  place: Place;
  /** Absent when the chat cannot say who it was, as for an anonymous admin. */
  senderId?: number;
}

export interface IncomingMessage extends Envelope {
  kind: 'message';
  messageId: number;
  /** Milliseconds since the epoch, by this machine's clock. */
  sentAt: number;
  /** The text or the caption. */
  text: string;
  attachments: Attachment[];
  albumId?: string;
  /** Set if this cannot be a piece of a longer paste, so that no rest is waited for. */
  whole?: boolean;
  /** Set on a forward: who wrote it, as far as the chat says. */
  forwardedFrom?: string;
  /** `quote` is the part that the owner selected; `text` is the whole message answered. */
  replyTo?: { messageId: number; text: string; quote?: string };
}

/** A press on a message's button, or on a draft's Stop button, which has neither id. */
export interface Press extends Envelope {
  kind: 'press';
  pressId?: string;
  /** The message that carries the button. */
  messageId?: number;
  data: string;
}

/** The `data` of a press on a draft's Stop button. */
export const stopData = (draftId: number): string => `draft:${draftId}`;

/** An earlier message may have been edited. The new text is left out, so that it can never be run. */
export interface Edit extends Envelope {
  kind: 'edit';
  messageId: number;
  /** The `contentFingerprint` of the message as it is now. */
  fingerprint: string;
}

/** Changes when a message's text or files do. File ids are left out, since they change by themselves. */
export function contentFingerprint(content: Pick<IncomingMessage, 'text' | 'attachments'>): string {
  const files = content.attachments.map((attachment) => ({ ...attachment, fileId: undefined }));
  return fingerprint([content.text, files]);
}

export type Incoming = IncomingMessage | Press | Edit;

export interface Update {
  /** Unique within one chat service, but not rising. */
  id: number;
  incoming: Incoming;
}

export interface KeyboardButton {
  label: string;
  /** At most 64 bytes; comes back as `Press.data`. */
  data: string;
  style?: 'primary' | 'success' | 'danger';
}

/** One message that fits the chat's limits. */
export interface Outgoing {
  text: Rich;
  keyboard?: KeyboardButton[][];
  /** With a file, `text` is its caption. */
  file?: { name: string; bytes: Uint8Array };
  replyTo?: number;
  /** Arrives without a notification sound. */
  silent?: boolean;
  /** Shows work in progress, and will be removed. */
  live?: boolean;
}

/** One picture of an album. */
export interface Photo {
  name: string;
  caption: string;
  bytes: Uint8Array;
}

/** A chat service: Telegram, or the terminal. A failed call rejects with a `ChatError`. */
export interface Chat {
  /** The bot's id. It keeps stored updates and messages apart when the token changes to another bot. */
  readonly id: string;
  /** The name after `@` in a command, once known. */
  readonly username: string | undefined;
  /** Set by a chat that has no rate limits. */
  readonly unmetered?: boolean;
  /** Set by a chat in which the owner may be unable to send while a draft is shown. */
  readonly draftBlocksInput?: boolean;
  /** Set by a chat that shares its screen with the log. */
  readonly showsLog?: boolean;
  /**
   * Hands over updates until `signal` aborts, or the input ends. They are confirmed only after
   * `store` returns, so a crash serves them again.
   */
  listen(store: (updates: Update[]) => void, signal: AbortSignal): Promise<void>;
  /** Resolves to the new message's id. */
  send(place: Place, message: Outgoing): Promise<number>;
  /** Shows up to ten pictures together, without a sound. Resolves to an id for each. */
  sendAlbum(place: Place, photos: Photo[]): Promise<number[]>;
  edit(place: Place, messageId: number, message: Outgoing): Promise<void>;
  /** Takes a message's buttons off, and leaves its text. */
  takeButtons(place: Place, messageId: number): Promise<void>;
  /**
   * Shows an unfinished answer for 30 seconds, or until the next new message. False where the chat
   * has no drafts. If the owner stops it, a `Press` with its `stopData` arrives.
   */
  draft(place: Place, draftId: number, text: Rich): Promise<boolean>;
  remove(place: Place, messageId: number): Promise<void>;
  /** Shows that something is going on, at no cost to the rate allowance. Never rejects. */
  typing(place: Place): Promise<void>;
  /** Ends a pressed button's spinner. Never rejects. */
  acknowledge(pressId: string | undefined): Promise<void>;
  /** The code is `refused` for a file that this chat does not have. */
  download(fileId: string, signal: AbortSignal): Promise<Uint8Array>;
  /** Never rejects. */
  setMenu(commands: { name: string; description: string }[]): Promise<void>;
}
