import type { Chat } from '../chat';
import { createClient, type TelegramAccess } from './client';
import { isRefusal } from './failure';
import type { TelegramLog } from './poll-health';
import { address, edit, send, sendAlbum } from './outgoing';
import { poll } from './poll';

export { type BotIdentity, identifyBot, removeWebhook, webhookHost } from './bot-info';
export type { TelegramAccess } from './client';

const ignore = () => undefined;

/** Telegram as a `Chat`. Nothing is sent until it is used; a malformed token throws at once. */
export function createTelegramChat(options: TelegramAccess & { log: TelegramLog }): Chat {
  const { log } = options;
  const client = createClient(options);
  const { call } = client;
  let username: string | undefined;
  let hasDrafts = true;

  return {
    id: client.botId,
    // Telegram for Android disables its Send button.
    draftBlocksInput: true,
    get username() {
      return username;
    },
    listen: (store, signal) =>
      poll(client, { log, store, signal, onUsername: (name) => (username = name) }),
    send: (place, message) => send(client, place, message),
    sendAlbum: (place, photos) => sendAlbum(client, place, photos),
    edit: (place, messageId, message) => edit(client, place, messageId, message),
    download: client.download,

    async draft(place, draftId, text) {
      // Only a private chat has a positive id.
      if (!hasDrafts || place.chatId < 0) return false;
      const params = { ...address(place), draft_id: draftId, can_stop: true, ...text };
      try {
        return await call((api) => api.sendMessageDraft(params));
      } catch (error) {
        if (isRefusal(error, 404)) hasDrafts = false;
        else if (!isRefusal(error, 400, /TEXTDRAFT_PEER_INVALID/)) throw error;
        return false;
      }
    },

    async takeButtons({ chatId }, messageId) {
      await call((api) => api.editMessageReplyMarkup({ chat_id: chatId, message_id: messageId }));
    },

    async remove({ chatId }, messageId) {
      await call((api) => api.deleteMessage({ chat_id: chatId, message_id: messageId }));
    },

    async typing(place) {
      await call((api) => api.sendChatAction({ ...address(place), action: 'typing' })).catch(
        ignore,
      );
    },

    async acknowledge(pressId) {
      if (pressId === undefined) return;
      await call((api) => api.answerCallbackQuery({ callback_query_id: pressId })).catch(ignore);
    },

    async setMenu(menu) {
      const commands = menu.map(({ name, description }) => ({ command: name, description }));
      await call((api) => api.setMyCommands({ commands })).catch((error: unknown) => {
        log.warn(`The command menu was not set. ${(error as Error).message}`);
      });
    },
  };
}
