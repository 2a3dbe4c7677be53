import { InputFile } from 'node-telegram-bot-api';
import { LIMITS } from '../../limits';
import { type Rich, toRich } from '../../text/rich';
import type { Outgoing, Photo, Place } from '../chat';
import { ChatError } from '../chat-error';
import type { Client } from './client';
import { isRefusal } from './failure';

const PICTURE = /\.(png|jpe?g|webp)$/i;
const PHOTO_BYTES = 10_000_000;

export const address = ({ chatId, topicId }: Place) => ({
  chat_id: chatId,
  message_thread_id: topicId,
});

/** A preview would have Telegram fetch any address that a worker writes. */
const asText = (text: Rich) => ({ ...text, link_preview_options: { is_disabled: true } });

const asCaption = ({ text, entities }: Rich) => ({ caption: text, caption_entities: entities });

function keyboardOf({ keyboard = [] }: Outgoing) {
  const rows = keyboard
    .filter((row) => row.length > 0)
    .map((row) =>
      row.map(({ label, data, style }) => ({ text: label, callback_data: data, style })),
    );
  return rows.length > 0 ? { inline_keyboard: rows } : undefined;
}

export async function send({ call }: Client, place: Place, message: Outgoing): Promise<number> {
  const { text, file, replyTo, silent } = message;
  const envelope = {
    ...address(place),
    reply_markup: keyboardOf(message),
    disable_notification: silent,
    reply_parameters: replyTo
      ? { message_id: replyTo, allow_sending_without_reply: true }
      : undefined,
  };
  if (!file)
    return (await call((api) => api.sendMessage({ ...envelope, ...asText(text) }))).message_id;

  const { name, bytes } = file;
  if (bytes.length > LIMITS.uploadBytes)
    throw new ChatError('refused', `${name} is larger than Telegram lets a bot send.`);
  const params = { ...envelope, ...asCaption(text) };
  const upload = new InputFile(bytes, { filename: name });
  if (PICTURE.test(name) && bytes.length <= PHOTO_BYTES) {
    try {
      return (await call((api) => api.sendPhoto({ ...params, photo: upload }))).message_id;
    } catch (error) {
      // A long screenshot, say, is no photo to Telegram.
      if (!(error instanceof ChatError && error.code === 'refused')) throw error;
    }
  }
  return (await call((api) => api.sendDocument({ ...params, document: upload }))).message_id;
}

export async function sendAlbum(client: Client, place: Place, photos: Photo[]): Promise<number[]> {
  const media = photos.map(({ name, caption, bytes }) => ({
    type: 'photo',
    media: new InputFile(bytes, { filename: name }),
    caption,
  }));
  if (media.length > 1) {
    try {
      const params = { ...address(place), media, disable_notification: true };
      const messages = await client.call((api) => api.sendMediaGroup(params));
      return messages.map(({ message_id }) => message_id);
    } catch (error) {
      // One picture that is no photo to Telegram spoils the whole album.
      if (!(error instanceof ChatError && error.code === 'refused')) throw error;
    }
  }
  const ids = [];
  for (const { caption, ...file } of photos) {
    ids.push(await send(client, place, { text: toRich(caption), file, silent: true }));
  }
  return ids;
}

/** Changes the text and the keyboard. A file stays as it was sent. */
export async function edit({ call }: Client, place: Place, id: number, message: Outgoing) {
  const target = { chat_id: place.chatId, message_id: id, reply_markup: keyboardOf(message) };
  const editText = () => call((api) => api.editMessageText({ ...target, ...asText(message.text) }));
  const editCaption = () =>
    call((api) => api.editMessageCaption({ ...target, ...asCaption(message.text) }));
  const [likely, other] = message.file ? [editCaption, editText] : [editText, editCaption];
  await likely()
    .catch((error: unknown) => {
      if (!isRefusal(error, 400, /^there is no (text|caption) in the message/)) throw error;
      return other();
    })
    .catch((error: unknown) => {
      if (!isRefusal(error, 400, /^message is not modified/)) throw error;
    });
}
