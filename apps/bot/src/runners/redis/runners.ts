import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { oneLine, visible } from '@citadel/plain-text';
import { Errand, type ErrandOptions, type Outcome } from './errand';
import { BEAT_MS, Link } from './link';
import { NAMES, noteSchema, type Presence, read, type Ticket } from './protocol';
import { readRoster } from './roster';

/** A restart of Redis or of a runner that takes no longer than this is not worth a word. */
const GRACE_MS = 5000;

/** The runners that cannot do a check, by id, each with a sentence on why. */
export type Unfit = ReadonlyMap<string, string>;

/** The runners as a bot sees them. It emits `change` when anything that it tells has changed. */
export class Runners extends EventEmitter<{ change: [] }> {
  /** Resolves once the first look at Redis is over. */
  readonly looked: Promise<void>;
  readonly #id = randomUUID();
  readonly #link: Link;
  readonly #beats: NodeJS.Timeout;
  readonly #errands = new Map<string, Errand>();
  #seen: { isReachable: boolean; all: Presence[] } | undefined;
  #lastLoss = -Infinity;
  #doesWithout = false;

  constructor(
    url: URL,
    private readonly version: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.#link = new Link(url, [NAMES.inbox(this.#id), NAMES.roster]);
    this.looked = this.#link.tried.then(() => this.#look());
    this.#link.on('change', () => {
      if (this.#link.trouble) for (const errand of this.#errands.values()) errand.notesWereLost();
      void this.#look();
    });
    this.#link.on('message', (channel, text) => {
      if (channel === NAMES.roster) return void this.#look();
      const note = read(noteSchema, text);
      if (note) this.#errands.get(note.check)?.hear(note);
    });
    this.#beats = setInterval(() => void this.#look(), BEAT_MS);
  }

  get redisTrouble(): string | undefined {
    return this.#link.trouble;
  }

  /** Those that take this bot's checks. */
  get usable(): Presence[] {
    return (this.#seen?.all ?? []).filter(({ version }) => version === this.version);
  }

  /** A sentence on each of the others. */
  get mismatches(): string[] {
    return (this.#seen?.all ?? [])
      .filter(({ version }) => version !== this.version)
      .map(
        ({ name, version }) =>
          `${name} has Citadel ${version}, and takes no checks from this ${this.version}.`,
      );
  }

  /** Whether the owner has said to check here until a runner is back. */
  get doesWithout(): boolean {
    return this.#doesWithout;
  }

  doWithout(): void {
    this.#doesWithout = this.usable.length === 0;
    this.emit('change');
  }

  nameOf(id: string): string {
    return this.usable.find((runner) => runner.id === id)?.name ?? 'A runner';
  }

  /** Those that could take a check. */
  fitFor(unfit: Unfit): Presence[] {
    return this.usable.filter(({ id }) => !unfit.has(id));
  }

  /** Why no runner can take a check, once that has lasted. */
  trouble(unfit: Unfit): string | undefined {
    if (this.fitFor(unfit).length > 0 || performance.now() - this.#lastLoss < GRACE_MS) return;
    if (this.redisTrouble) return this.redisTrouble;
    const reasons = [...this.usable.flatMap(({ id }) => unfit.get(id) ?? []), ...this.mismatches];
    return reasons.join('\n') || 'No runner is connected.';
  }

  /** Makes one try to have a runner check a parcel. */
  async send(
    ticket: Omit<Ticket, 'bot'>,
    options: Omit<ErrandOptions, 'ticket'>,
  ): Promise<Outcome> {
    const errand = new Errand(this.#link, this.version, {
      ...options,
      ticket: { ...ticket, bot: this.#id },
    });
    this.#errands.set(errand.id, errand);
    return errand.run().finally(() => this.#errands.delete(errand.id));
  }

  close(): void {
    clearInterval(this.#beats);
    this.removeAllListeners();
    this.#link.close();
  }

  async #look(): Promise<void> {
    const found = await readRoster(this.#link).catch(() => []);
    const shown = (text: string) => oneLine(visible(text), 100);
    const isReachable = !this.#link.trouble;
    const all = (isReachable ? found : []).map((runner) => ({
      ...runner,
      name: shown(runner.name),
      version: shown(runner.version),
    }));
    if (isDeepStrictEqual({ isReachable, all }, this.#seen)) return;
    const isGone = ({ id }: Presence) => !all.some((runner) => runner.id === id);
    if (this.usable.some(isGone)) this.#lastLoss = performance.now();
    this.#seen = { isReachable, all };
    if (this.usable.length > 0) this.#doesWithout = false;
    this.emit('change');
  }
}
