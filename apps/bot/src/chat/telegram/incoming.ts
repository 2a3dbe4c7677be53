import type {
  CallbackQuery,
  Message,
  MessageGenerationStopped,
  MessageOrigin,
  Update,
} from 'node-telegram-bot-api';
import { contentFingerprint, stopData } from '../chat';
import type { Incoming, IncomingMessage, Place, Press } from '../chat';
import { attachmentOf } from './attachment';
import { asTyped } from './as-typed';
import { readRichMessage } from './rich-message';

export const UPDATE_KINDS = [
  'message',
  'edited_message',
  'callback_query',
  'stopped_message_generation',
];

/** Nothing for an update that nobody wrote, such as "joined the group". */
export function toIncoming(update: Update): Incoming | undefined {
  if ('message' in update) return messageOf(update.message);
  if ('callback_query' in update) return pressOf(update.callback_query);
  if ('stopped_message_generation' in update) return stopOf(update.stopped_message_generation);
  if (!('edited_message' in update)) return undefined;
  const edited = update.edited_message;
  const content = contentOf(edited);
  // A live location edits itself every few seconds.
  if (!content.text) return undefined;
  return { kind: 'edit', ...envelopeOf(edited), fingerprint: contentFingerprint(content) };
}

function messageOf(message: Message): IncomingMessage | undefined {
  const content = contentOf(message);
  if (!content.text && !content.attachments.length) return undefined;
  return {
    kind: 'message',
    ...envelopeOf(message),
    sentAt: message.date * 1000,
    ...content,
    albumId: message.media_group_id,
    // What is sent through an inline bot was written by that bot.
    forwardedFrom: message.forward_origin
      ? authorOf(message.forward_origin)
      : message.via_bot?.first_name,
    replyTo: replyOf(message),
  };
}

function pressOf({ id, from, message, data }: CallbackQuery): Press | undefined {
  if (!message || data === undefined) return undefined;
  const [place, messageId] = [placeOf(message), message.message_id];
  return { kind: 'press', pressId: id, place, senderId: from.id, messageId, data };
}

/** The update names no sender. Drafts exist only in a private chat, whose id is that of its user. */
function stopOf({ chat, message_thread_id: topicId, draft_id }: MessageGenerationStopped): Press {
  const senderId = chat.type === 'private' ? chat.id : undefined;
  return { kind: 'press', place: { chatId: chat.id, topicId }, senderId, data: stopData(draft_id) };
}

function envelopeOf(message: Message) {
  // With `sender_chat`, `from` is a stand-in that all anonymous admins share.
  const senderId = message.sender_chat ? undefined : message.from?.id;
  return { place: placeOf(message), senderId, messageId: message.message_id };
}

function placeOf(message: Message): Place {
  const chatId = message.chat.id;
  // A chain of replies in a group has a thread id too, but is no topic.
  return message.is_topic_message ? { chatId, topicId: message.message_thread_id } : { chatId };
}

function contentOf(message: Message): Pick<IncomingMessage, 'text' | 'attachments' | 'whole'> {
  const { text, entities, caption, caption_entities, rich_message } = message;
  if (rich_message) return { ...readRichMessage(rich_message), whole: true };
  const attachment = attachmentOf(message);
  return {
    text: asTyped(text ?? caption ?? '', entities ?? caption_entities),
    attachments: attachment ? [attachment] : [],
  };
}

function replyOf({ reply_to_message: target, quote }: Message): IncomingMessage['replyTo'] {
  // In a topic, a message that answers nothing points at the topic's creation.
  if (target && !target.forum_topic_created)
    return { messageId: target.message_id, text: contentOf(target).text, quote: quote?.text };
  // A quote from another chat or topic comes without its message.
  return quote && { messageId: 0, text: quote.text, quote: quote.text };
}

function authorOf(origin: MessageOrigin): string {
  if ('sender_user_name' in origin) return origin.sender_user_name;
  if ('sender_user' in origin)
    return [origin.sender_user.first_name, origin.sender_user.last_name].join(' ').trim();
  const { chat, sender_chat } = origin as Partial<Pick<Message, 'chat' | 'sender_chat'>>;
  return (chat ?? sender_chat)?.title ?? 'someone';
}
