import { fingerprint } from '@citadel/paths';
import { route } from '@citadel/router';
import type { Edit, Incoming, IncomingMessage, Press } from '../chat/chat';
import { errorReply } from '../commands/each';
import { handle } from '../commands/handlers';
import type { Intent } from '../outbox/intent';
import type { Bot, Replying, Request } from '../commands/request';
import type { Message } from '../outbox/message';
import { FolderGone, type Project } from '../projects/project';
import { Refusal } from '../refusal';
import { isEmpty, NO_MATERIAL, readMessage } from '../workers/input/input';
import { aim } from './aim';
import type { Delivery } from './inbox';

/** What can be asked of a project whose folder is gone. */
const NEED_NO_FOLDER: Intent['kind'][] = ['project', 'help', 'ignore', 'stop', 'cancel', 'answer'];

const isMessage = (incoming: Incoming) => incoming.kind === 'message';

/** Finds the one command in a delivery and carries it out. Gives the step that posts its reply. */
export async function dispatch(bot: Bot, { key, parts }: Delivery): Promise<() => void> {
  const [first] = parts;
  const { place } = first;
  if (first.kind === 'edit') return () => bot.outbox.post(place, editNotice(first));

  const id = fingerprint(key);
  let replies: Replying[];
  let refused = false;
  try {
    replies = await (first.kind === 'press'
      ? press(bot, id, first)
      : write(bot, id, first, parts.filter(isMessage)));
  } catch (error) {
    [replies, refused] = [[errorReply(bot, error)], true];
  }

  return () => {
    // After a refusal, as of a sticker, the text that a button asked for is still to come.
    if (!refused) bot.focus.expect(place, replies.find(({ wantsText }) => wantsText)?.about);
    for (const reply of replies) bot.outbox.post(place, reply);
    // The owner is there, so a bot that was blocked may not be any more.
    bot.outbox.resume();
  };
}

/** Its slot makes it one notice, however often the message is edited. */
function editNotice({ place, messageId }: Edit): Message {
  return {
    slot: `edit:${place.chatId}:${messageId}`,
    text: 'An edit changes nothing here. Send it as a new message.',
    replyTo: messageId,
    silent: true,
  };
}

async function press(bot: Bot, id: string, { place, pressId, data }: Press): Promise<Replying[]> {
  void bot.chat.acknowledge(pressId);
  const action = bot.outbox.buttons.action(data);
  if (!action) throw new Refusal('That button has expired, so nothing was changed. See /specs');
  const project = projectAt(bot, action.project);
  const request = { bot, project, place, id, sentAt: Date.now(), material: NO_MATERIAL };
  return carryOut(action.intent, request);
}

async function write(
  bot: Bot,
  id: string,
  { place, messageId, sentAt, replyTo }: IncomingMessage,
  parts: IncomingMessage[],
): Promise<Replying[]> {
  const { text, ...material } = readMessage(parts);
  const command = route(text, { botName: bot.chat.username });
  const onlyMaterial = !text.trim() && !isEmpty({ ...material, text: '' });
  const intent: Intent = onlyMaterial ? { kind: 'message', text: '' } : command;

  const here = bot.focus.project(place);
  const unserved = bot.focus.unserved(place);
  if (unserved && !['project', 'help', 'ignore'].includes(intent.kind)) {
    throw new Refusal(
      `This topic is bound to ${unserved}, which Citadel is not serving now, so nothing was ` +
        'done. Choose another with /project',
    );
  }
  const expected = intent.kind === 'message' ? bot.focus.expected(place, sentAt) : undefined;
  const about = replyTo
    ? (bot.outbox.sent.about(place.chatId, replyTo.messageId) ?? expected ?? { project: here.dir })
    : expected;
  const project = about ? projectAt(bot, about.project) : here;
  const request = { bot, project, place, id, messageId, sentAt, material, about };
  return carryOut(aim(intent, about), request);
}

/** A reply belongs to its project, so that an answer to it stays there after a switch. */
async function carryOut(intent: Intent, request: Request): Promise<Replying[]> {
  const { project } = request;
  if (project.isGone && !NEED_NO_FOLDER.includes(intent.kind)) throw new FolderGone(project);
  const replies = [(await handle(intent, request)) ?? []].flat();
  return replies.map((reply) => ({ about: { project: project.dir }, ...reply }));
}

function projectAt({ projects }: Bot, dir: string): Project {
  const project = projects.find((one) => one.dir === dir);
  if (project) return project;
  throw new Refusal(`That belongs to ${dir}, which Citadel is not serving now.`);
}
