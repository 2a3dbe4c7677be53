import type { Chat, Outgoing, Photo, Place } from '../chat/chat';
import { ChatError, type ChatFault } from '../chat/chat-error';
import { plain, split } from '../text/split';
import type { About } from './message';

/**
 * One change to a chat. With `outgoing` it shows a piece of a message, with `album` pictures, with
 * `buttonsOf` it takes buttons off, and with none of them it removes the piece. It is stored as
 * JSON, so its fields must stay.
 */
export interface ChatCall {
  place: Place;
  slot?: string;
  /** A long message is cut into pieces, counted from 0. */
  piece: number;
  about?: About;
  outgoing?: Outgoing;
  album?: Photo[];
  /** The id of the message whose buttons come off. */
  buttonsOf?: number;
  failures?: number;
  /** The owner has been told that it does not get through. */
  reported?: boolean;
}

/** What `makeCall` needs to know of earlier messages. */
interface Slots {
  inSlot(chatId: number, slot: string): { piece: number; messageId: number }[];
  forget(chatId: number, messageId: number): void;
}

export const isFault = (error: unknown, code: ChatFault): boolean =>
  error instanceof ChatError && error.code === code;

/**
 * Sends the piece, or edits or removes the message that is already in its slot. Gives the id of the
 * message that now shows the piece, for the caller to record.
 */
export async function makeCall(
  chat: Chat,
  sent: Slots,
  call: ChatCall,
): Promise<number | undefined> {
  const { place, slot, piece, outgoing } = call;
  if (call.buttonsOf !== undefined) return takeButtons(chat, place, call.buttonsOf);
  const existing = slot && sent.inSlot(place.chatId, slot).find((one) => one.piece === piece);
  if (existing) {
    try {
      if (outgoing) {
        await chat.edit(place, existing.messageId, outgoing);
        return existing.messageId;
      }
      await chat.remove(place, existing.messageId);
    } catch (error) {
      // Telegram refuses to delete a message that is more than 48 hours old.
      const cannotBeRemoved = !outgoing && isFault(error, 'refused');
      if (!isFault(error, 'message-gone') && !cannotBeRemoved) throw error;
    }
    sent.forget(place.chatId, existing.messageId);
  }
  return outgoing && chat.send(place, outgoing);
}

/** A button that stays does no harm, so only a rate limit is worth another try. */
async function takeButtons(chat: Chat, place: Place, messageId: number): Promise<undefined> {
  await chat.takeButtons(place, messageId).catch((error: unknown) => {
    if (!(error instanceof ChatError) || error.code === 'flood') throw error;
  });
}

/** The same call as plain text, for when its formatting is refused. Nothing if it had none. */
export function unformatted<Call extends ChatCall>(call: Call): Call | undefined {
  const { outgoing } = call;
  if (!outgoing?.text.entities.length) return undefined;
  // Link targets are written out where they fit.
  const spelled = plain(outgoing.text);
  const fits = !outgoing.file && split(spelled).length === 1;
  const text = fits ? spelled : { text: outgoing.text.text, entities: [] };
  return { ...call, outgoing: { ...outgoing, text } };
}
