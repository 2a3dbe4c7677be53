import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BotMessage, specBlock, type Stage, type TelegramCall, tool } from '../../test-kit';
import { type Order, TAG } from './plan';
import { isServed, type Sighting, type Trace } from './score';

/** Long enough for a kill to fall while the model is at work. */
const THINKING_MS = 20;

/** Plays the model and the owner's thumb, and notes what happens to each order. */
export class Witness {
  /** Emits each `Moment` as it comes. */
  readonly moments = new EventEmitter();
  #life = 0;
  #down = false;
  readonly #seen: Map<string, { order: Order; sightings: Sighting[] }>;
  readonly #pressed = new Set<string>();
  #lastSend: TelegramCall | undefined;
  /** The bot may have died before it could note that these arrived. */
  readonly #lastSends = new Set<TelegramCall | undefined>();

  constructor(
    private readonly stage: Stage,
    orders: Order[],
  ) {
    this.#seen = new Map(orders.map((order) => [order.tag, { order, sightings: [] }]));
    const { model, telegram } = stage;
    model.on(
      /^(chat|draft|write) m\d/,
      ({ prompt }) => this.#start(prompt),
      ({ prompt }) => this.#speak(prompt),
    );
    // A worker outlives a killed bot until the next one has ended it, and may still ask the model.
    telegram.before('getMe', () => {
      if (this.#down) this.#life++;
      this.#down = false;
    });
    telegram.after('getUpdates', () => void this.moments.emit('update'));
    telegram.after('sendMessage', (call) => {
      this.#lastSend = call;
      this.#read(telegram.messages.at(-1) as BotMessage, call);
      this.moments.emit('send');
    });
  }

  killed(): void {
    this.#down = true;
    this.#lastSends.add(this.#lastSend);
  }

  isServed({ tag }: Order): boolean {
    const seen = this.#seen.get(tag);
    return !!seen && isServed(seen);
  }

  traces(): Trace[] {
    const entries = ['consultant', 'ui-designer', 'developer'].flatMap(this.stage.log) as {
      runId?: string;
      text?: string;
      event?: string;
      outcome?: string;
    }[];
    const titles = this.stage.specs().map(({ title }) => title);
    return [...this.#seen].map(([tag, seen]) => {
      const runId = entries.find(({ text }) => text?.includes(tag))?.runId;
      const logged = entries
        .filter((entry) => runId && entry.runId === runId)
        .flatMap(({ event, outcome }) => (event === 'run_start' ? 'start' : (outcome ?? [])));
      return { ...seen, logged, drafts: titles.filter((one) => one === `Drafted ${tag}`).length };
    });
  }

  async #start(prompt: string) {
    const { order, sightings } = this.#about(prompt);
    sightings.push({ what: 'started', life: this.#life });
    if (order.kind !== 'write') return this.#speak(prompt);
    return tool('Write', { file_path: `${this.stage.dir}/notes/${order.tag}`, content: 'Done.\n' });
  }

  async #speak(prompt: string): Promise<string> {
    const { order, sightings } = this.#about(prompt);
    const life = this.#life;
    await sleep(THINKING_MS);
    if (life === this.#life && !this.#down) sightings.push({ what: 'spoke' });
    this.moments.emit('model');
    // Each start answers differently, which tells a second run from a repeated message.
    const starts = sightings.filter(({ what }) => what === 'started').length;
    const draft = order.kind === 'draft' ? specBlock({ title: `Drafted ${order.tag}` }) : '';
    return `Answer ${starts} to ${order.tag}.\n\n${draft}`;
  }

  #read(message: BotMessage, call: TelegramCall): void {
    const { text, buttons } = message;
    const labels = buttons.map(({ label }) => label);
    if (!TAG.test(text) || labels.includes('Stop')) return;
    const { order, sightings } = this.#about(text);
    const what = kindOf(order, message);
    if (!what) return;
    const lastSends = this.#lastSends;
    sightings.push({
      what,
      text: text + buttons.map(({ data }) => data).join(),
      get receipt() {
        if (call.error !== undefined) return 'lost';
        return lastSends.has(call) ? 'killed' : 'acknowledged';
      },
    });
    const card = buttons[0]?.data ?? '';
    if (what !== 'interrupted' || this.#pressed.has(card)) return;
    this.#pressed.add(card);
    if (order.press === 'Resume') sightings.push({ what: 'resumed' });
    this.stage.telegram.press(message, order.press);
  }

  #about(text: string) {
    const seen = this.#seen.get(TAG.exec(text)?.[0] ?? '');
    if (!seen) throw new Error(`No order is named in: ${text}`);
    return seen;
  }
}

/** An error is no answer, and neither is the preview of one, which comes silently. */
function kindOf({ kind, tag }: Order, { text, buttons, silent }: BotMessage) {
  if (kind === 'approve') return /Approved|already approved/.test(text) && 'answer';
  if (kind === 'lookup') return text.includes('has no spec') && 'answer';
  if (buttons.some(({ label }) => label === 'Resume')) return 'interrupted';
  if (text.includes(`Drafted ${tag}`)) return buttons.length > 0 && 'card';
  return !silent && text.includes(` to ${tag}.`) && 'answer';
}
