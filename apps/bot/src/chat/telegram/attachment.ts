import type { Message } from 'node-telegram-bot-api';
import type { Attachment } from '../chat';

interface TelegramFile {
  file_id: string;
  file_name?: string;
  file_size?: number;
}

const UNSUPPORTED = {
  sticker: 'a sticker',
  poll: 'a poll',
  location: 'a location',
  contact: 'a contact',
  dice: 'a roll of dice',
  game: 'a game',
  story: 'a story',
  checklist: 'a checklist',
  invoice: 'an invoice',
  paid_media: 'paid media',
  live_photo: 'a live photo',
} satisfies Partial<Record<keyof Message, string>>;

export type Media = Pick<
  Message,
  'photo' | 'voice' | 'document' | 'audio' | 'video' | 'video_note' | 'animation'
>;

/** A message holds one at most. An album comes as several messages. */
export function attachmentOf(message: Media): Attachment | undefined {
  const { photo, voice, document, audio, video, video_note, animation } = message;
  const largest = photo?.toSorted((a, b) => a.width * a.height - b.width * b.height).at(-1);
  if (largest) return fileOf('file', largest, 'image.jpg');
  if (voice) return fileOf('voice', voice, 'voice.ogg');
  const film = video ?? video_note ?? animation;
  if (film) return fileOf('file', film, 'video.mp4');
  const file = document ?? audio;
  if (file) return fileOf('file', file, 'file');
  const what = Object.entries(UNSUPPORTED).find(([field]) => field in message)?.[1];
  return what ? { kind: 'unsupported', what } : undefined;
}

function fileOf(kind: 'file' | 'voice', file: TelegramFile, usualName: string): Attachment {
  const { file_id: fileId, file_name: name = usualName, file_size: bytes } = file;
  return { kind, fileId, name, bytes };
}
