import { onCleanUp } from '../scratch';
import {
  type CallHook,
  type CallSelector,
  randomFault,
  type RandomFaults,
  repeatedFault,
  type TelegramFault,
} from './faults';
import { people, type SayOptions } from './people';
import { serve } from './server';
import { type ChatMessage, type Json, type RawUpdate, Refusal } from './shapes';
import { type MessageMatch, waiting } from './waiting';
import { type FakeTelegramOptions, GROUP_ID, World } from './world';

export type { CallHook, CallSelector, RandomFaults, TelegramFault } from './faults';
export type { SaidMessage, SayOptions, TelegramPress } from './people';
export type { BotMessage, TelegramButton, TelegramCall, TelegramDraft } from './shapes';
export type { MessageMatch } from './waiting';
export type { FakeTelegramOptions } from './world';

export type FakeTelegram = Awaited<ReturnType<typeof startFakeTelegram>>;

/** A Bot API server on loopback that refuses what Telegram refuses. `cleanUp` closes it. */
export async function startFakeTelegram(options: FakeTelegramOptions = {}) {
  const world = new World(options);
  const { settings, updates } = world;
  const server = await serve(world);
  const { abandon, ...waits } = waiting(world);
  const acts = people(world);

  function close(): Promise<void> {
    abandon();
    return server.close();
  }
  onCleanUp(close);

  return {
    url: server.url,
    token: settings.token,
    ownerId: settings.ownerId,
    botName: settings.botName,
    /** A forum group that the bot is in. */
    groupId: GROUP_ID,
    close,

    /** The bot's messages as they now stand, deleted ones included. */
    messages: world.messages,
    /** Every version of every draft, in order. */
    drafts: world.drafts,
    shownDraft: (chat?: number, topic?: number) => world.shownDraft(chat, topic),
    menu: world.menu,
    calls: world.calls,
    /** The ids of the presses that the bot has answered. */
    acknowledged: world.acknowledged,
    /** Injected faults so far, and messages that arrived without the bot learning of it. */
    tally: server.tally,

    ...acts,
    ...waits,

    /** Says `text`, and gives the first matching message that is sent or edited afterwards. */
    ask(text: string, match?: MessageMatch, how?: SayOptions) {
      acts.say(text, how);
      return waits.upcoming(match);
    },

    /** Queues any update, given without its `update_id`. */
    push: (update: Json): RawUpdate => updates.push(update),
    /** Serves a message or a press again under the same update id, confirmed or not. */
    redeliver: ({ update }: { update: RawUpdate }) => updates.repeat(update),
    /** Makes the ids start anew, far lower by default, as after a silent week. */
    jumpUpdateIds: (to = 1000) => updates.restartIds(to),
    /** Deletes a message as a person would: the bot is not told. */
    deleteMessage(message: ChatMessage) {
      message.deleted = true;
    },
    deleteTopic: (topic: number, chat = GROUP_ID) => void world.room(chat).topics.delete(topic),

    /** An empty `url` removes the webhook. */
    setWebhook(url: string) {
      updates.webhook = url;
      if (url) updates.wake(new Refusal(409, 'Conflict: terminated by setWebhook request'));
    },
    configure(change: Pick<FakeTelegramOptions, 'record' | 'rateLimits' | 'drafts' | 'token'>) {
      Object.assign(settings, change);
    },

    /** Makes the next `times` such calls fail. Like the three below, it returns its own undoing. */
    fail(calls: CallSelector, fault: TelegramFault, times = 1) {
      // A poll that is already waiting would put the fault off for its whole timeout.
      if (calls === 'getUpdates') updates.wake();
      return server.before.add(calls, repeatedFault(fault, times));
    },
    failRandomly: (how: RandomFaults) => server.before.add(how.on ?? '*', randomFault(how)),
    /** A hook that kills the bot should return `'reset'`: then the call surely has no effect. */
    before: (calls: CallSelector, hook: CallHook) => server.before.add(calls, hook),
    /** Runs once the call has taken effect, before the bot hears of it. */
    after: (calls: CallSelector, hook: CallHook) => server.after.add(calls, hook),
  };
}
