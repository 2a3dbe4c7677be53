import { EventEmitter } from 'node:events';
import {
  badRequest,
  type BotMessage,
  type ChatMessage,
  type Json,
  type TelegramCall,
  type TelegramDraft,
} from './shapes';
import { UpdateQueue } from './updates';

export interface FakeTelegramOptions {
  token?: string;
  ownerId?: number;
  botName?: string;
  /** False keeps `calls` empty, for long runs. */
  record?: boolean;
  /** True answers 429 past 5 messages or edits in 5 s, 20 a minute in a group, or the draft rates. */
  rateLimits?: boolean;
  /** False makes `sendMessageDraft` a 404, as on an older server. */
  drafts?: boolean;
  /** On Android, `say` throws while a draft is shown, since the Send button is disabled. */
  app?: 'desktop' | 'android';
  /** Makes it a self-hosted server with `--local`, which keeps files in this folder and serves none. */
  localDir?: string;
}

interface Room {
  lastId: number;
  topics: Set<number>;
  messages: Map<number, ChatMessage>;
  /** By topic: the last draft, unless a new message of the bot has cleared it. */
  drafts: Map<number | undefined, TelegramDraft>;
}

const DRAFT_LIFE_MS = 30_000;

export const GROUP_ID = -1_001_234_567_890;

export const seconds = (time: Date | number = Date.now()) => Math.floor(Number(time) / 1000);

export const userJson = (id: number): Json => ({ id, is_bot: false, first_name: `User ${id}` });

export const chatJson = (id: number): Json =>
  id > 0 ? { id, type: 'private' } : { id, type: 'supergroup', title: 'Team', is_forum: true };

/** Everything that the fake Telegram knows. */
export class World {
  readonly settings: Required<FakeTelegramOptions>;
  /** `change` fires on anything that a test may wait for, with the message if it concerns one. */
  readonly events = new EventEmitter<{ change: [BotMessage?] }>().setMaxListeners(0);
  readonly updates = new UpdateQueue(() => this.events.emit('change'));
  readonly messages: BotMessage[] = [];
  /** Both sides' messages, in order. */
  readonly history: ChatMessage[] = [];
  readonly drafts: TelegramDraft[] = [];
  readonly menu: { command: string; description: string }[] = [];
  readonly calls: TelegramCall[] = [];
  readonly openPresses = new Set<string>();
  readonly acknowledged: string[] = [];
  readonly files = new Map<string, { bytes: Uint8Array; size: number }>();
  readonly #rooms = new Map<number, Room>();

  constructor(options: FakeTelegramOptions) {
    this.settings = {
      token: '123456789:fake-token-that-only-the-test-kit-takes',
      ownerId: 1001,
      botName: 'citadel_test_bot',
      record: true,
      rateLimits: false,
      drafts: true,
      app: 'desktop',
      localDir: '',
      ...options,
    };
    this.open(this.settings.ownerId);
    this.open(GROUP_ID);
  }

  get bot(): Json {
    const { token, botName } = this.settings;
    return { id: parseInt(token), is_bot: true, first_name: 'Citadel', username: botName };
  }

  /** A chat or topic exists once someone has written in it. */
  open(chatId: number, topicId?: number): void {
    const room = this.#rooms.get(chatId) ?? {
      lastId: 1,
      topics: new Set(),
      messages: new Map(),
      drafts: new Map(),
    };
    this.#rooms.set(chatId, room);
    if (topicId === undefined) return;
    room.topics.add(topicId);
    room.lastId = Math.max(room.lastId, topicId);
  }

  room(chatId: number | undefined, topicId?: number): Room {
    if (chatId === undefined) throw badRequest('chat_id is empty');
    const room = this.#rooms.get(chatId);
    if (!room) throw badRequest('chat not found');
    if (topicId !== undefined && !room.topics.has(topicId))
      throw badRequest('message thread not found');
    return room;
  }

  /** Gives the message its id and a place in its chat. */
  add<T extends Omit<ChatMessage, 'id'>>(content: T): T & { id: number } {
    const room = this.room(content.chatId, content.topicId);
    const message = { id: ++room.lastId, ...content };
    room.messages.set(message.id, message);
    this.history.push(message);
    return message;
  }

  /** The draft that the owner sees now. */
  shownDraft(chatId = this.settings.ownerId, topicId?: number): TelegramDraft | undefined {
    const draft = this.room(chatId).drafts.get(topicId);
    return draft && performance.now() - draft.sentAt < DRAFT_LIFE_MS ? draft : undefined;
  }

  find(chatId: number, id: number | undefined): ChatMessage | undefined {
    const message = this.room(chatId).messages.get(id ?? 0);
    return message?.deleted ? undefined : message;
  }
}

export const isFromBot = (message: ChatMessage): message is BotMessage => 'buttons' in message;

export function placeJson({ chatId, topicId }: Pick<ChatMessage, 'chatId' | 'topicId'>): Json {
  const topic = topicId !== undefined && { message_thread_id: topicId, is_topic_message: true };
  return { chat: chatJson(chatId), ...topic };
}

export function textJson({ text, entities }: ChatMessage, hasFile: boolean): Json {
  if (!text) return {};
  const listed = entities.length > 0 ? entities : undefined;
  return hasFile ? { caption: text, caption_entities: listed } : { text, entities: listed };
}

export function botMessageJson(world: World, message: BotMessage): Json {
  return {
    message_id: message.id,
    from: world.bot,
    date: seconds(performance.timeOrigin + message.sentAt),
    ...placeJson(message),
    ...textJson(message, message.file !== undefined),
  };
}
