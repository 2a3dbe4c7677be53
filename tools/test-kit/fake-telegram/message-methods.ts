import { isDeepStrictEqual } from 'node:util';
import { buttonsOf, captionOf, type ContentParams, draftTextOf, textOf, uploadOf } from './content';
import { rateLimiter } from './rate-limits';
import { badRequest, type BotMessage, type Formatted, unknownMethod, type Upload } from './shapes';
import { botMessageJson, isFromBot, type World } from './world';

interface Params extends ContentParams {
  chat_id: number;
  message_thread_id?: number;
  message_id?: number;
  draft_id?: number;
  media?: (ContentParams & { media?: Upload | string })[];
  can_stop?: boolean;
  disable_notification?: boolean;
  link_preview_options?: { is_disabled?: boolean };
  reply_parameters?: { message_id: number; allow_sending_without_reply?: boolean };
}

const NOT_MODIFIED =
  'message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message';

/** The Bot API methods that put something in a chat, or change it. */
export function messageMethods(world: World) {
  const limit = rateLimiter();

  function spend(chatId: number, kind: 'message' | 'draft'): void {
    if (world.settings.rateLimits) limit(chatId, kind);
  }

  function announce(message: BotMessage) {
    world.events.emit('change', message);
    return botMessageJson(world, message);
  }

  function send(
    params: Params,
    content: Formatted,
    file?: BotMessage['file'],
    album?: { id: number; at: number },
  ) {
    const { chat_id: chatId, message_thread_id: topicId, reply_parameters: reply } = params;
    world.room(chatId, topicId);
    const replyTo = world.find(chatId, reply?.message_id)?.id;
    if (reply && replyTo === undefined && !reply.allow_sending_without_reply)
      throw badRequest('message to be replied not found');
    const buttons = buttonsOf(params);
    if (!album?.at) spend(chatId, 'message');
    const now = performance.now();
    const message = world.add<Omit<BotMessage, 'id'>>({
      chatId,
      topicId,
      ...content,
      buttons,
      formerButtons: [],
      file,
      albumId: album?.id,
      replyTo,
      silent: params.disable_notification === true,
      preview: !file && !params.link_preview_options?.is_disabled,
      edits: 0,
      deleted: false,
      sentAt: now,
      changedAt: now,
    });
    world.messages.push(message);
    world.room(chatId).drafts.delete(topicId);
    return announce(message);
  }

  function edit(params: Params, change: (message: BotMessage) => Partial<BotMessage>) {
    const message = world.find(params.chat_id, params.message_id);
    if (!message) throw badRequest('message to edit not found');
    if (!isFromBot(message)) throw badRequest("message can't be edited");
    const edited = { ...message, ...change(message), buttons: buttonsOf(params) };
    spend(message.chatId, 'message');
    if (isDeepStrictEqual(edited, message)) throw badRequest(NOT_MODIFIED);
    message.formerButtons.unshift(
      ...message.buttons.filter(({ data }) => !edited.buttons.some((kept) => kept.data === data)),
    );
    // A card that only loses its buttons is no answer, and must not end a test's wait for one.
    if (params.text === undefined && params.caption === undefined && !edited.buttons.length) {
      return botMessageJson(world, Object.assign(message, edited));
    }
    Object.assign(message, edited, { edits: message.edits + 1, changedAt: performance.now() });
    return announce(message);
  }

  const sendFile = (kind: 'document' | 'photo') => (params: Params) =>
    send(params, captionOf(params), { ...uploadOf(params, kind), kind });

  return {
    sendMessage: (params: Params) => send(params, textOf(params)),
    sendDocument: sendFile('document'),
    sendPhoto: sendFile('photo'),

    sendMediaGroup(params: Params) {
      const { media = [] } = params;
      if (media.length < 2 || media.length > 10)
        throw badRequest('wrong number of messages to send as an album');
      const photos = media.map((item) => ({
        caption: captionOf(item),
        file: { ...uploadOf({ photo: item.media }, 'photo'), kind: 'photo' as const },
      }));
      const id = world.messages.length + 1;
      return photos.map(({ caption, file }, at) => send(params, caption, file, { id, at }));
    },

    editMessageReplyMarkup: (params: Params) => edit(params, () => ({})),
    editMessageText: (params: Params) =>
      edit(params, ({ file }) => {
        if (file) throw badRequest('there is no text in the message to edit');
        const preview = !params.link_preview_options?.is_disabled;
        return { ...textOf(params, 'MESSAGE_TOO_LONG'), preview };
      }),
    editMessageCaption: (params: Params) =>
      edit(params, ({ file }) => {
        if (!file) throw badRequest('there is no caption in the message to edit');
        return captionOf(params);
      }),

    deleteMessage(params: Params) {
      const message = world.find(params.chat_id, params.message_id);
      if (!message) throw badRequest('message to delete not found');
      message.deleted = true;
      return true;
    },

    sendMessageDraft(params: Params) {
      const { chat_id: chatId, message_thread_id: topicId, draft_id: draftId } = params;
      if (!world.settings.drafts) throw unknownMethod();
      world.room(chatId, topicId);
      if (chatId < 0) throw badRequest('TEXTDRAFT_PEER_INVALID');
      if (!draftId) throw badRequest('RANDOM_ID_INVALID');
      const content = draftTextOf(params);
      spend(chatId, 'draft');
      const canStop = params.can_stop === true;
      const draft = { chatId, topicId, draftId, canStop, ...content, sentAt: performance.now() };
      world.drafts.push(draft);
      world.room(chatId).drafts.set(topicId, draft);
      world.events.emit('change');
      return true;
    },

    sendChatAction(params: Params & { action?: string }) {
      world.room(params.chat_id, params.message_thread_id);
      if (!params.action) throw badRequest('wrong parameter action in request');
      return true;
    },
  };
}
