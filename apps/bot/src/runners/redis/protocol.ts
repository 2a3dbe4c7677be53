import { z } from 'zod';
import { holdingsSchema, parcelSchema, reportSchema } from './shapes';

// A bot stores a ticket, and queues its id with BullMQ. The runner that takes it sends notes to the
// bot's inbox, gets pieces of a git pack in its own, and stores an answer. Both expire.

export const PREFIX = 'citadel';

export const NAMES = {
  /** Each version has its own, so that only the same code meets. */
  queue: (version: string) => `checks-${version}`,
  /** It is there for as long as the bot wants the check. */
  ticket: (check: string) => `${PREFIX}:ticket:${check}`,
  answer: (check: string) => `${PREFIX}:answer:${check}`,
  inbox: (id: string) => `${PREFIX}:inbox:${id}`,
  runner: (id: string) => `${PREFIX}:runner:${id}`,
  /** The set of the runners' ids, and the channel on which they tell of a change. */
  roster: `${PREFIX}:runners`,
};

/** How long a ticket outlives a bot that has crashed. */
export const TICKET_MS = 30_000;
/** How often each side looks whether the other is still at it. */
export const LOOK_MS = 1000;

const line = z.string().max(2000);

export const ticketSchema = z.object({
  bot: z.string(),
  parcel: parcelSchema,
  /** The ids of the runners that cannot do it. */
  unfit: z.array(z.string()),
  /** The hosts that the owner has allowed when asked. */
  granted: z.array(z.string()),
});
export type Ticket = z.infer<typeof ticketSchema>;

export const noteSchema = z.object({
  check: z.string(),
  runner: z.string(),
  says: z.discriminatedUnion('type', [
    z.object({ type: z.literal('taken') }),
    /** Asks for a pack's next piece. */
    z.object({ type: z.literal('more'), transfer: z.string(), held: holdingsSchema.optional() }),
    z.object({
      type: z.literal('command'),
      command: z.string(),
      purpose: z.enum(['setup', 'check']),
    }),
    z.object({ type: z.literal('step'), text: line }),
    z.object({ type: z.literal('answered') }),
  ]),
});
export type Note = z.infer<typeof noteSchema>;

/** The piece after the last is empty. */
export const pieceSchema = z.object({ transfer: z.string(), base64: z.string() });

export const MOST_HOSTS = 10;

export const answerSchema = z.discriminatedUnion('outcome', [
  z.object({
    outcome: z.literal('checked'),
    runner: z.string(),
    report: reportSchema,
    /** Those that its commands were kept from, for the owner to be asked. */
    hosts: z.array(line).max(MOST_HOSTS),
  }),
  /** The runner's own fault, such as a full disk. */
  z.object({ outcome: z.literal('failed'), runner: z.string(), reason: line }),
  /** It was cut short, and can simply be sent again. */
  z.object({ outcome: z.literal('lost') }),
]);
export type Answer = z.infer<typeof answerSchema>;

/** Runners of every version write this, so a field is never changed or taken away. */
export const presenceSchema = z.object({
  id: z.string(),
  name: z.string().max(100),
  version: z.string().max(100),
  places: z.int().positive(),
  busy: z.int().nonnegative(),
});
export type Presence = z.infer<typeof presenceSchema>;

/** What `text` holds, if it is JSON of that shape. */
export function read<T>(schema: z.ZodType<T>, text: string | null): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}
