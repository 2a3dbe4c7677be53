import { fingerprint } from '@citadel/paths';
import { route } from '@citadel/router';
import type { Chat, Edit, Incoming, IncomingMessage, Press } from '../chat/chat';
import { errorReply } from '../commands/errors';
import { handle } from '../commands/handlers';
import type { CommandParts, Reply, Request } from '../commands/request';
import { linkedIntent, linkedProject } from '../commands/show';
import type { Intent } from '../outbox/intent';
import type { Message } from '../outbox/message';
import { FolderGone, type Project } from '../projects/project';
import { Refusal } from '../refusal';
import { isEmpty, NO_MATERIAL, readMessage } from '../workers/input/input';
import type { Delivery } from './inbox';
import { aboutRepliedSpec } from './replied-spec';

/** What can be asked of a project whose folder is gone. */
const NEED_NO_FOLDER: Intent['kind'][] = ['project', 'help', 'ignore', 'stop', 'cancel', 'answer'];

export type DispatchParts = CommandParts & { chat: Chat; projects: readonly Project[] };

const isMessage = (incoming: Incoming) => incoming.kind === 'message';

/** Finds the one command in a delivery and carries it out. Gives the step that posts its reply. */
export async function dispatch(
  parts: DispatchParts,
  { key, pieces }: Delivery,
): Promise<() => void> {
  const [first] = pieces;
  const { place } = first;
  if (first.kind === 'edit') return () => parts.outbox.post(place, editNotice(first));

  const id = fingerprint(key);
  const handling =
    first.kind === 'press'
      ? press(parts, id, first)
      : write(parts, id, first, pieces.filter(isMessage));
  const replies = await handling.catch((error: unknown) => [errorReply(parts.log, error)]);
  const refused = replies.length > 0 && replies.every((reply) => reply.refused);

  return () => {
    // After a refusal, as of a sticker, the text that a button asked for is still to come.
    if (!refused) parts.focus.expect(place, replies.find(({ wantsText }) => wantsText)?.about);
    for (const reply of replies) parts.outbox.post(place, reply);
    // The owner is there, so a bot that was blocked may not be any more.
    parts.outbox.resume();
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

async function press(
  parts: DispatchParts,
  id: string,
  { place, pressId, data }: Press,
): Promise<Reply[]> {
  void parts.chat.acknowledge(pressId);
  const action = parts.outbox.buttons.action(data);
  if (!action) throw new Refusal('That button has expired, so nothing was changed. See /specs');
  const project = projectAt(parts, action.project);
  const request = { project, place, id, sentAt: Date.now(), material: NO_MATERIAL };
  return carryOut(parts, action.intent, request);
}

async function write(
  parts: DispatchParts,
  id: string,
  { place, messageId, sentAt, replyTo }: IncomingMessage,
  pieces: IncomingMessage[],
): Promise<Reply[]> {
  const { text, ...material } = readMessage(pieces);
  const command = route(text, { botName: parts.chat.username });
  const onlyMaterial = !text.trim() && !isEmpty({ ...material, text: '' });
  const intent: Intent = onlyMaterial ? { kind: 'message', text: '' } : command;

  const parameter = (intent.kind === 'start' && intent.payload) || '';
  const linked = linkedProject(parameter, parts.projects);
  if (linked) {
    const request = { project: linked, place, id, sentAt, material: NO_MATERIAL };
    return carryOut(parts, await linkedIntent(parts, linked, parameter), request);
  }

  const here = parts.focus.project(place);
  const unserved = parts.focus.unserved(place);
  if (unserved && !['project', 'help', 'ignore'].includes(intent.kind)) {
    throw new Refusal(
      `This topic is bound to ${unserved}, which Citadel is not serving now, so nothing was ` +
        'done. Choose another with /project',
    );
  }
  const expected = intent.kind === 'message' ? parts.focus.expected(place, sentAt) : undefined;
  const about = replyTo
    ? (parts.outbox.sent.about(place.chatId, replyTo.messageId) ??
      expected ?? { project: here.dir })
    : expected;
  const project = about ? projectAt(parts, about.project) : here;
  const request = { project, place, id, messageId, sentAt, material, about };
  return carryOut(parts, aboutRepliedSpec(intent, about), request);
}

/** A reply belongs to its project, so that an answer to it stays there after a switch. */
async function carryOut(
  parts: DispatchParts,
  intent: Intent,
  given: Omit<Request, 'lastShown'>,
): Promise<Reply[]> {
  const { project, place, messageId = Number.MAX_SAFE_INTEGER } = given;
  const lastShown: Request['lastShown'] = ({ dir }, specId) =>
    parts.outbox.sent.lastSeen(dir, specId, { chatId: place.chatId, id: messageId });
  if (project.isGone && !NEED_NO_FOLDER.includes(intent.kind)) throw new FolderGone(project);
  const replies = [(await handle(intent, { ...given, lastShown }, parts)) ?? []].flat();
  return replies.map((reply) => ({ about: { project: project.dir }, ...reply }));
}

function projectAt({ projects }: DispatchParts, dir: string): Project {
  const project = projects.find((one) => one.dir === dir);
  if (project) return project;
  throw new Refusal(`That belongs to ${dir}, which Citadel is not serving now.`);
}
