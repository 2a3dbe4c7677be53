import { specDigest, type Spec } from '@citadel/spec-store';
import { showButton } from '../cards/spec-card';
import type { Place } from '../chat/chat';
import type { JobQueue } from '../job-queue/queue';
import { button, type About, type Message } from '../outbox/message';
import type { Focus } from './focus';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import type { Material } from '../workers/input/input';
import type { RunQueue } from '../runs/queue';
import type { Services } from '../services';
import type { Intent, IntentOf } from '../outbox/intent';

export interface Bot extends Services {
  focus: Focus;
  runs: RunQueue;
  jobs: JobQueue;
}

/** The circumstances of a command. */
export interface Request {
  bot: Bot;
  project: Project;
  place: Place;
  /** The same when a crash has it handled again. */
  id: string;
  /** The owner's message. Absent for a press. */
  messageId?: number;
  sentAt: number;
  material: Material;
  /** What the message replies to. */
  about?: About;
}

/** With `wantsText`, the owner's next plain message counts as a reply to it. */
export type Replying = Message & { wantsText?: boolean };
export type Reply = Replying | Replying[] | undefined;

/** Never waits for a worker: long work is queued. What it returns is sent exactly once. */
export type Handler<Kind extends Intent['kind']> = (
  intent: IntentOf<Kind>,
  request: Request,
) => Reply | Promise<Reply>;

export interface Found {
  project: Project;
  spec: Spec;
}

/** A typed id is looked for in the other projects too. A button acts only on its own. */
export async function findSpec({ bot, project, messageId }: Request, id: string): Promise<Found> {
  const others = messageId === undefined ? [] : bot.projects.filter((one) => one !== project);
  const spec = await project.findSpec(id);
  if (spec) return { project, spec };
  for (const other of others) {
    const elsewhere = await other.findSpec(id).catch(() => undefined);
    if (elsewhere) return { project: other, spec: elsewhere };
  }
  const list = button(project, 'Specs', { kind: 'specs' });
  throw new Refusal(`${project.name} has no spec "${id.slice(0, 80)}".`, [list]);
}

/** As `findSpec`, but refuses a spec whose text is no longer the one that the owner saw. */
export async function findAsSeen(request: Request, id: string, seen?: string): Promise<Found> {
  const { bot, place, messageId } = request;
  const { project, spec } = await findSpec(request, id);
  const typed = messageId === undefined ? undefined : { chatId: place.chatId, id: messageId };
  const shown = seen ?? (typed && bot.outbox.sent.lastSeen(project.dir, spec.id, typed));
  // With no card, the owner knows a spec from its file or the dashboard, but not that it was revised.
  const isUnseenRevision = spec.status === 'draft' && spec.revision > 1;
  if (shown === undefined ? !isUnseenRevision : shown === specDigest(spec))
    return { project, spec };
  throw new Refusal(
    `${spec.id} was revised since you saw it, so nothing was changed. Read it first.`,
    [showButton(project, spec.id)],
  );
}
