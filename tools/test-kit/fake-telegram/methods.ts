import { join } from 'node:path';
import { writeFiles } from '../scratch';
import { messageMethods } from './message-methods';
import { badRequest, MEGABYTE, Refusal } from './shapes';
import { codePoints } from './text';
import type { PollParams } from './updates';
import type { World } from './world';

/** The Bot API, by method name. Each gives its `result`, or throws a `Refusal`. */
export function botApi(world: World) {
  const { updates } = world;
  return {
    ...messageMethods(world),
    getMe: () => world.bot,
    getUpdates: (params: PollParams, hungUp: AbortSignal) => updates.poll(params, hungUp),

    getWebhookInfo: () => ({
      url: updates.webhook,
      has_custom_certificate: false,
      pending_update_count: updates.size,
    }),

    deleteWebhook(params: { drop_pending_updates?: boolean }) {
      updates.webhook = '';
      if (params.drop_pending_updates) updates.clear();
      return true;
    },

    answerCallbackQuery(params: { callback_query_id: string; text?: string }) {
      if (codePoints(params.text ?? '') > 200) throw badRequest('MESSAGE_TOO_LONG');
      if (!world.openPresses.delete(params.callback_query_id))
        throw badRequest('query is too old and response timeout expired or query ID is invalid');
      world.acknowledged.push(params.callback_query_id);
      return true;
    },

    setMyCommands({ commands = [] }: { commands?: World['menu'] }) {
      if (commands.length > 100) throw badRequest('BOT_COMMANDS_TOO_MUCH');
      for (const { command, description } of commands) {
        if (!/^[a-z0-9_]{1,32}$/.test(command)) throw badRequest('BOT_COMMAND_INVALID');
        if (!description) throw badRequest('command description must be non-empty');
        if (codePoints(description) > 256)
          throw badRequest('command description length must not exceed 256');
      }
      world.menu.splice(0, Infinity, ...commands);
      return true;
    },

    getFile({ file_id }: { file_id: string }) {
      const file = world.files.get(file_id);
      if (!file) throw badRequest('invalid file_id');
      const { localDir, token } = world.settings;
      if (!localDir && file.size > 20 * MEGABYTE) throw badRequest('file is too big');
      const name = `files/${file_id}`;
      if (localDir) writeFiles(join(localDir, token), { [name]: file.bytes });
      const file_path = localDir ? join(localDir, token, name) : name;
      return { file_id, file_unique_id: file_id, file_size: file.size, file_path };
    },

    /** Stands for the GET of a file's link, so that faults and hooks reach it too. */
    download({ file_id }: { file_id: string }) {
      if (world.settings.localDir) throw new Refusal(404, 'Not Found');
      const file = world.files.get(file_id);
      if (!file) throw badRequest('invalid file_id');
      return Buffer.from(file.bytes);
    },
  };
}

export type TelegramMethod = keyof ReturnType<typeof botApi>;
