import type { KeyboardButton, Photo } from '../chat/chat';
import type { Intent } from './intent';
import type { Text } from '../text/rich';

/** What a press does. It names its project, so it acts there whichever project is active. */
export interface Action {
  project: string;
  intent: Intent;
}

export interface Button extends Omit<KeyboardButton, 'data'> {
  action: Action;
}

/** What a message belongs to, which decides where a reply to it goes. */
export interface About {
  project: string;
  worker?: string;
  /** The spec whose text it shows, with the digest of that text. */
  spec?: { id: string; digest: string };
  /** The spec whose job it reports on. */
  job?: string;
  /** The open question that it asks. */
  ask?: string;
}

/** Something for the owner, of any length. */
export interface Message {
  text: Text;
  buttons?: Button[][];
  file?: { name: string; bytes: Uint8Array };
  /** Pictures that follow the text, silently. They take no slot. */
  album?: Photo[];
  about?: About;
  /** A later message for the same slot replaces this one where it stands. */
  slot?: string;
  /** Moves its slot to the end of the chat. What stood in the slot stays, without its buttons. */
  movesSlot?: boolean;
  replyTo?: number;
  silent?: boolean;
}

/** Telegram takes no more on one message. */
export const MOST_BUTTONS = 100;

export function inRows(buttons: Button[], width: number): Button[][] {
  const length = Math.ceil(buttons.length / width);
  return Array.from({ length }, (_, row) => buttons.slice(row * width, (row + 1) * width));
}

export function button(
  project: { dir: string },
  label: string,
  intent: Intent,
  style?: KeyboardButton['style'],
): Button {
  return { label, style, action: { project: project.dir, intent } };
}
