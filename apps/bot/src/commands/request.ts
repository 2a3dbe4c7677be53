import type { Runner } from '@citadel/worker-runner';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { Log } from '../home/log';
import type { Secrets } from '../home/secrets';
import type { JobQueue } from '../job-queue/queue';
import type { Intent, IntentOf } from '../outbox/intent';
import type { About, Button, Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import type { PullRequests } from '../pull-requests/pull-requests';
import type { Routines } from '../routines/routines';
import type { Places } from '../runners/places';
import type { Runners } from '../runners/redis/runners';
import type { RunQueue } from '../runs/queue';
import type { SafetyNet } from '../runs/safety-net';
import type { Accounts } from '../workers/accounts/accounts';
import type { Asks } from '../workers/asks/asks';
import type { Attachments } from '../workers/input/attachments';
import type { Material } from '../workers/input/input';
import type { Focus } from './focus';

/** The circumstances of a command. */
export interface Request {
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
  /** The digest on the last card of a spec that the owner could see by then. */
  lastShown: (project: Project, specId: string) => string | undefined;
}

export interface CommandParts {
  accounts: Accounts;
  asks: Asks;
  attachments: Attachments;
  db: Database;
  focus: Focus;
  jobs: JobQueue;
  log: Log;
  outbox: Outbox;
  places: Places;
  pulls: PullRequests;
  routines: Routines;
  runner: Runner;
  runners?: Runners;
  runs: RunQueue;
  safetyNet: SafetyNet;
  secrets: Secrets;
}

/** A command names the parts that it uses, and can reach no other. */
export type Uses<Name extends keyof CommandParts> = Pick<CommandParts, Name>;

export interface Reply extends Message {
  /** The owner's next plain message counts as a reply to it. */
  wantsText?: boolean;
  /** Nothing was done, so text that an earlier reply asked for is still to come. */
  refused?: boolean;
  /** It says only that there was nothing to do, which a routine keeps to itself. */
  idle?: boolean;
}

export type Replies = Reply | Reply[] | undefined;

/** Never waits for a worker: long work is queued. What it returns is sent exactly once. */
export type Handler<Kind extends Intent['kind'], Name extends keyof CommandParts = never> = (
  intent: IntentOf<Kind>,
  request: Request,
  parts: Uses<Name>,
) => Replies | Promise<Replies>;

export const refusal = (text: string, ...buttons: Button[]): Reply => ({
  text,
  buttons: [buttons],
  refused: true,
});
