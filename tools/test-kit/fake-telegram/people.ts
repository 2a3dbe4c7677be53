import { attach, type Attachments } from './attachments';
import { MAX_TEXT } from './content';
import type { BotMessage, ChatMessage, Json, RawUpdate, TelegramEntity } from './shapes';
import { codePoints } from './text';
import {
  botMessageJson,
  chatJson,
  GROUP_ID,
  isFromBot,
  placeJson,
  seconds,
  textJson,
  userJson,
  type World,
} from './world';

export interface SayOptions extends Attachments {
  /** A user id. The default is the owner. */
  from?: number;
  /** Negative for a forum group. The default is the sender's private chat, or `replyTo`'s chat. */
  chat?: number;
  /** Without `chat`, a topic of `groupId`. None, or 1, is General. */
  topic?: number;
  replyTo?: BotMessage | SaidMessage;
  quote?: string;
  /** The name of whoever wrote it first. */
  forwardedFrom?: string;
  /** Sent as the group, by an anonymous admin. */
  anonymous?: boolean;
  /** A number is milliseconds since the epoch. */
  date?: Date | number;
  albumId?: string;
  entities?: TelegramEntity[];
  /** The blocks of a rich message, as a formatted paste arrives. It has no `text`. */
  rich?: Json[];
  /** More fields of Telegram's Message, such as `location` or `video`. */
  fields?: Json;
}

/** A message from a person. */
export interface SaidMessage extends ChatMessage {
  update: RawUpdate;
}

export interface TelegramPress {
  /** Appears in `acknowledged` once the bot has answered the press. */
  id: string;
  update: RawUpdate;
}

const ANONYMOUS_ADMIN = 1_087_968_824;
const COMMAND = /^\/\w{1,64}(@\w{3,32})?/;

/** What people do in the chat. */
export function people(world: World) {
  const { ownerId } = world.settings;
  let presses = 0;
  const edited = new WeakMap<SaidMessage, Json>();

  function jsonOf(message: BotMessage | SaidMessage): Json {
    if (isFromBot(message)) return botMessageJson(world, message);
    return edited.get(message) ?? (message.update.message as Json);
  }

  function pushEdit(message: SaidMessage, change: Json): RawUpdate {
    const edited_message = { ...jsonOf(message), ...change, edit_date: seconds() };
    edited.set(message, edited_message);
    return world.updates.push({ edited_message });
  }

  function replyJson({ chatId, topicId }: ChatMessage, { replyTo, quote }: SayOptions): Json {
    if (replyTo)
      return {
        reply_to_message: { ...jsonOf(replyTo), reply_to_message: undefined },
        quote: quote && { text: quote, position: replyTo.text.indexOf(quote), is_manual: true },
        // Outside a topic, a reply in a group opens a thread that is no topic.
        ...(chatId < 0 && topicId === undefined && { message_thread_id: replyTo.id }),
      };
    if (chatId > 0 || topicId === undefined) return {};
    const forum_topic_created = { name: `Topic ${topicId}`, icon_color: 0 };
    const creation = { message_id: topicId, date: seconds(), forum_topic_created };
    return { reply_to_message: { ...creation, ...placeJson({ chatId, topicId }) } };
  }

  return {
    /** Sends a message to the bot. With a file, `text` is its caption. */
    say: (text: string, options: SayOptions = {}): SaidMessage => {
      if (codePoints(text) > MAX_TEXT) throw new Error('Telegram apps send such a text in pieces.');
      const { from = ownerId, replyTo, anonymous, forwardedFrom, entities = [] } = options;
      const inGroup = anonymous === true || options.topic !== undefined;
      const chatId = options.chat ?? replyTo?.chatId ?? (inGroup ? GROUP_ID : from);
      const topicId = options.topic === 1 ? undefined : (options.topic ?? replyTo?.topicId);
      const length = COMMAND.exec(text)?.[0].length;
      const command = length ? [{ type: 'bot_command', offset: 0, length }] : [];
      world.open(chatId, topicId);
      if (world.settings.app === 'android' && world.shownDraft(chatId, topicId))
        throw new Error(`Android cannot send "${text}": Send is disabled while a draft is shown.`);
      const content = { text, entities: [...command, ...entities] };
      const said = world.add({ chatId, topicId, ...content, deleted: false });
      const date = seconds(options.date);
      const files = attach(world, options);
      const message = {
        message_id: said.id,
        date,
        from: userJson(anonymous ? ANONYMOUS_ADMIN : from),
        sender_chat: anonymous ? chatJson(chatId) : undefined,
        forward_origin: forwardedFrom && {
          type: 'hidden_user',
          sender_user_name: forwardedFrom,
          date,
        },
        media_group_id: options.albumId,
        ...placeJson(said),
        ...replyJson(said, options),
        ...(options.rich
          ? { rich_message: { blocks: options.rich } }
          : textJson(said, files !== undefined)),
        ...files,
        ...options.fields,
      };
      return Object.assign(said, { update: world.updates.push({ message }) });
    },

    editMessage: (message: SaidMessage, text: string): RawUpdate => {
      message.text = text;
      return pushEdit(message, { ['text' in jsonOf(message) ? 'text' : 'caption']: text });
    },

    /** Puts a reaction on a person's message, which Telegram can report as an edit. */
    react: (message: SaidMessage): RawUpdate => pushEdit(message, {}),

    /** Presses the Stop button of the draft that is shown in a private chat. */
    stopDraft: (chatId = ownerId, topicId?: number): RawUpdate => {
      const draft = world.shownDraft(chatId, topicId);
      if (!draft?.canStop) throw new Error('No draft with a Stop button is shown.');
      world.room(chatId).drafts.delete(topicId);
      const stopped = {
        chat: chatJson(chatId),
        message_thread_id: topicId,
        draft_id: draft.draftId,
      };
      return world.updates.push({ stopped_message_generation: stopped });
    },

    /** Presses a button that the message has or once had, or sends any `data` in its name. */
    press: (
      message: BotMessage,
      button: string | RegExp | { data: string },
      { from = ownerId }: { from?: number } = {},
    ): TelegramPress => {
      const id = `press-${++presses}`;
      const callback_query = {
        id,
        from: userJson(from),
        chat_instance: String(message.chatId),
        data:
          typeof button === 'object' && 'data' in button ? button.data : dataOf(message, button),
        message: message.deleted
          ? { message_id: message.id, chat: chatJson(message.chatId), date: 0 }
          : jsonOf(message),
      };
      world.openPresses.add(id);
      return { id, update: world.updates.push({ callback_query }) };
    },
  };
}

/** A whole label wins over a part of one, so that "Approve" does not press "Approve and run". */
function dataOf(message: BotMessage, wanted: string | RegExp): string {
  const buttons = [...message.buttons, ...message.formerButtons];
  const found =
    buttons.find(({ label }) => label === wanted || label.replace(/^\P{L}+/u, '') === wanted) ??
    buttons.find(({ label }) => textMatches(label, wanted));
  if (found) return found.data;
  const labels = buttons.map(({ label }) => `[${label}]`).join(' ') || 'none';
  throw new Error(`No button ${String(wanted)} on "${message.text}". Its buttons: ${labels}`);
}

export const textMatches = (text: string, wanted: string | RegExp): boolean =>
  typeof wanted === 'string' ? text.includes(wanted) : text.search(wanted) >= 0;
