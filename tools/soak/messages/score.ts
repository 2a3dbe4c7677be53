import type { Order } from './plan';

/** `lost`: Telegram's acknowledgement never came. `killed`: it was the last before a kill. */
export type Receipt = 'acknowledged' | 'lost' | 'killed';

/** What was seen of one order, from outside the bot. `life` counts the bot's starts. */
export type Sighting =
  /** The model got the order as a prompt. */
  | { what: 'started'; life: number }
  /** The model said its last word. */
  | { what: 'spoke' }
  /** A message reached the chat. */
  | { what: 'answer' | 'card' | 'interrupted'; text: string; receipt: Receipt }
  | { what: 'resumed' };

export interface Trace {
  order: Order;
  sightings: Sighting[];
  /** Its run's entries in the project's log: `start`, or the outcome. */
  logged: string[];
  drafts: number;
}

export function isServed({ order, sightings }: Pick<Trace, 'order' | 'sightings'>): boolean {
  const count = (what: Sighting['what']) => sightings.filter((one) => one.what === what).length;
  if (order.kind === 'draft') return count('answer') > 0 && count('card') > 0;
  if (count('answer') > 0) return true;
  return order.kind === 'write' && count('interrupted') > 0 && count('resumed') === 0;
}

function ranTwice({ order, sightings, logged, drafts }: Trace): boolean {
  let lastStart: number | undefined;
  const answers = new Set<string>();
  for (const sighting of sightings) {
    if (sighting.what === 'resumed') lastStart = undefined;
    if (sighting.what === 'answer') answers.add(sighting.text);
    if (sighting.what !== 'started') continue;
    const mayRetry = order.kind !== 'write' && lastStart !== sighting.life;
    if (answers.size > 0 || (lastStart !== undefined && !mayRetry)) return true;
    lastStart = sighting.life;
  }
  const finished = logged.indexOf('answered');
  return answers.size > 1 || drafts > 1 || (finished >= 0 && logged.includes('start', finished));
}

/** For each message that came again, the receipt of the copy before it. */
function repeats({ sightings }: Trace): Receipt[] {
  const shown = sightings.filter((one) => 'text' in one);
  return shown.flatMap(
    ({ text }, index) =>
      shown.slice(0, index).findLast((earlier) => earlier.text === text)?.receipt ?? [],
  );
}

export function score(traces: Trace[]) {
  const tags = (test: (trace: Trace) => boolean) => traces.filter(test).map((one) => one.order.tag);
  const times = (what: Sighting['what'], { sightings }: Trace) =>
    sightings.filter((one) => one.what === what).length;
  return {
    lost: tags((one) => !isServed(one) || (one.order.kind === 'draft' && one.drafts === 0)),
    runTwice: tags(ranTwice),
    repeated: traces.flatMap(repeats),
    interrupted: tags((one) => times('interrupted', one) > 0).length,
    retried: tags((one) => one.order.kind !== 'write' && times('started', one) > 1).length,
    retriedAfterLastWord: tags((one) => one.order.kind !== 'write' && times('spoke', one) > 1)
      .length,
  };
}
