import { dice } from '../dice';

/** What the owner does: asks a chat worker, has it draft a spec, orders a write, or sends a command. */
export type Kind = 'chat' | 'draft' | 'write' | 'approve' | 'lookup';

/** When a kill falls: at any time, or just after the bot has received, been answered or sent. */
export type Moment = 'any' | 'update' | 'model' | 'send';

export interface Order {
  /** Stands in the message, and in whatever answers it. */
  tag: string;
  kind: Kind;
  text: string;
  /** What the owner presses if it is interrupted. */
  press: 'Resume' | 'Discard';
  kill?: { moment: Moment; delayMs: number };
}

export const TAG = /\bm\d{7}\b/;
/** The share of messages among which the kills fall. Memory is measured over the rest. */
export const STORMY_SHARE = 0.7;

const KINDS: Kind[] = [
  ...Array<Kind>(4).fill('chat'),
  ...Array<Kind>(3).fill('write'),
  'draft',
  'approve',
  'lookup',
];
const MOMENTS: Moment[] = ['any', 'update', 'model', 'send'];

export function plan(size: { messages: number; kills: number; seed: number }): Order[] {
  const { random, pick } = dice(size.seed);

  const orders = Array.from({ length: size.messages }, (_, index): Order => {
    const tag = `m${String(index).padStart(7, '0')}`;
    const kind = pick(KINDS);
    const text = {
      chat: `${pick(['/c', '/w ui-designer'])} chat ${tag}`,
      draft: `/c draft ${tag}`,
      write: `/d write ${tag}`,
      approve: `/approve ${tag}`,
      lookup: `/spec ${tag}`,
    }[kind];
    return { tag, kind, text, press: pick(['Resume', 'Discard']) };
  });
  const gap = Math.floor(size.messages * STORMY_SHARE) / size.kills;
  for (let kill = 0; kill < size.kills; kill++) {
    const from = Math.floor(kill * gap);
    const order = pick(orders.slice(from, Math.floor((kill + 1) * gap)));
    const moment = pick(MOMENTS);
    order.kill = { moment, delayMs: random() * (moment === 'any' ? 1000 : 30) };
  }
  return orders;
}
