import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Depot, DepotMachine, Holdings } from '@citadel/job';
import { messageOf, oneLine } from '@citadel/plain-text';
import type { Permission, PermissionRequest } from '@citadel/worker-runner';
import { DelayedError, type Job, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { Log } from '../../home/log';
import { Refusal } from '../../refusal';
import { duration } from '../../text/units';
import { BEAT_MS, Link, RECONNECTING } from './link';
import {
  type Answer,
  LOOK_MS,
  MOST_HOSTS,
  NAMES,
  type Note,
  pieceSchema,
  PREFIX,
  read,
  type Ticket,
  TICKET_MS,
  ticketSchema,
} from './protocol';
import { enrol, leave } from './roster';

/** A dead runner's check goes back to the queue once its lock has run out and been missed. */
const STALLING = { lockDuration: 20_000, stalledInterval: 2000, maxStalledCount: 2 };

export interface CheckServerParts {
  url: URL;
  name: string;
  version: string;
  places: number;
  depot: Depot;
  machine: Required<Pick<DepotMachine, 'runner' | 'confinement' | 'redact'>>;
  log: Log;
}

/** A runner's side: takes checks from the queue, and runs them in its depot. */
export class CheckServer {
  readonly #id = randomUUID();
  readonly #link: Link;
  /** Emits each piece under its transfer's id. */
  readonly #pieces = new EventEmitter();
  readonly #checks = new Set<AbortController>();

  constructor(private readonly parts: CheckServerParts) {
    this.#link = new Link(parts.url, [NAMES.inbox(this.#id)]);
    this.#link.on('message', (_, text) => {
      const piece = read(pieceSchema, text);
      if (piece) this.#pieces.emit(piece.transfer, Buffer.from(piece.base64, 'base64'));
    });
  }

  /** Serves until `signal` aborts, and then hands its checks back. */
  async serve(signal: AbortSignal): Promise<void> {
    const { url, name, version, places, log } = this.parts;
    const link = this.#link;
    await link.tried;
    if (link.trouble) throw new Refusal(`${link.trouble} Check CITADEL_REDIS_URL.`);

    const connection = new Redis(url.href, { ...RECONNECTING, maxRetriesPerRequest: null });
    const worker = new Worker(
      NAMES.queue(version),
      (job, token, lockLost) =>
        this.#take(job, token, AbortSignal.any([signal, lockLost ?? signal])),
      {
        ...STALLING,
        connection,
        prefix: PREFIX,
        concurrency: places,
        runRetryDelay: LOOK_MS,
        skipVersionCheck: true,
      },
    );
    worker.on('lockRenewalFailed', (ids) => ids.forEach((id) => worker.cancelJob(id)));
    worker.on('error', (error) => link.trouble ?? log.warn(messageOf(error)));
    link.on('change', () => {
      log.info(link.trouble ?? 'Redis is back.');
      void this.#enrol(signal);
    });
    const beats = setInterval(() => void this.#enrol(signal), BEAT_MS);
    await worker.waitUntilReady();
    await this.#enrol(signal);
    log.info(`${name} takes checks from ${url.host}, ${places} at a time.`);

    if (!signal.aborted) await once(signal, 'abort');
    clearInterval(beats);
    await leave(link, this.#id).catch(() => undefined);
    await worker.close(Boolean(link.trouble));
    connection.disconnect();
    link.close();
  }

  async #enrol(leaving: AbortSignal): Promise<void> {
    const { name, version, places, log } = this.parts;
    if (leaving.aborted) return;
    const presence = { id: this.#id, name, version, places, busy: this.#checks.size };
    await enrol(this.#link, presence).catch(
      (error: unknown) => this.#link.trouble ?? log.warn(`Redis refuses: ${messageOf(error)}`),
    );
  }

  async #take(job: Job, token: string | undefined, ending: AbortSignal): Promise<void> {
    const check = String(job.id);
    const text = await this.#insist((redis) => redis.get(NAMES.ticket(check)));
    // Its bot has stopped it, or is gone.
    if (text === null) return;
    const ticket = read(ticketSchema, text);
    if (ticket?.unfit.includes(this.#id)) {
      await job.moveToDelayed(Date.now() + LOOK_MS, token);
      throw new DelayedError();
    }
    const answer: Answer = ticket
      ? await this.#check(check, ticket, ending)
      : { outcome: 'failed', runner: this.#id, reason: 'it cannot read the request' };
    await this.#insist((redis) =>
      redis.set(NAMES.answer(check), JSON.stringify(answer), 'PX', TICKET_MS),
    );
    if (ticket) await this.#tell(check, ticket, { type: 'answered' });
  }

  /** Waits out a short absence of Redis. After a longer one, the ticket has expired anyway. */
  async #insist<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
    const deadline = performance.now() + TICKET_MS;
    for (;;) {
      try {
        return await command(this.#link.redis);
      } catch (error) {
        if (performance.now() > deadline) throw error;
        await sleep(LOOK_MS / 4);
      }
    }
  }

  #tell(check: string, { bot }: Ticket, says: Note['says']): Promise<boolean> {
    return this.#link.send(NAMES.inbox(bot), { check, runner: this.#id, says } satisfies Note);
  }

  async #check(check: string, ticket: Ticket, ending: AbortSignal): Promise<Answer> {
    const { depot, machine, log } = this.parts;
    const { parcel, granted } = ticket;
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, ending]);
    const tell = (says: Note['says']) => this.#tell(check, ticket, says);
    const started = performance.now();
    const what = `the check of ${parcel.request.commit.slice(0, 8)}`;

    // An owner may take hours to answer, so the bot asks afterwards, and sends the check again.
    const hosts = new Set<string>();
    function onPermission({ kind, subject }: PermissionRequest): Promise<Permission> {
      if (kind === 'host' && granted.includes(subject)) return Promise.resolve('run');
      if (kind === 'host' && hosts.size < MOST_HOSTS) hosts.add(subject);
      return Promise.resolve({ deny: 'The owner has not allowed this.' });
    }

    const watch = setInterval(() => {
      this.#link.redis.exists(NAMES.ticket(check)).then(
        (isWanted) => isWanted || stop.abort(),
        () => undefined,
      );
    }, LOOK_MS);
    this.#checks.add(stop);
    void this.#enrol(ending);
    void tell({ type: 'taken' });
    log.info(`Took ${what}.`);
    try {
      const report = await depot.check(parcel, {
        ...machine,
        signal,
        onPermission,
        objects: (held) => this.#fetch(held, tell, stop, signal),
        onCommand: (command, purpose) => void tell({ type: 'command', command, purpose }),
        onStep: (text) => void tell({ type: 'step', text }),
      });
      log.info(`Finished ${what} in ${duration(performance.now() - started)}.`);
      return { outcome: 'checked', runner: this.#id, report, hosts: [...hosts] };
    } catch (error) {
      if (signal.aborted) {
        log.info(`Dropped ${what}.`);
        return { outcome: 'lost' };
      }
      log.error(error);
      const reason = oneLine(machine.redact(messageOf(error)), 300);
      return { outcome: 'failed', runner: this.#id, reason };
    } finally {
      clearInterval(watch);
      this.#checks.delete(stop);
      void this.#enrol(ending);
    }
  }

  /** One piece at a time, so that Redis never holds more. A lost one stops the check. */
  async *#fetch(
    held: Holdings,
    tell: (says: Note['says']) => Promise<boolean>,
    stop: AbortController,
    signal: AbortSignal,
  ): AsyncIterable<Buffer> {
    const transfer = randomUUID();
    const giveUp = () => stop.abort();
    this.#link.on('change', giveUp);
    try {
      for (let first: Holdings | undefined = held; ; first = undefined) {
        const next = once(this.#pieces, transfer, { signal });
        void tell({ type: 'more', transfer, held: first }).then((isHeard) => isHeard || giveUp());
        const [piece] = (await next) as [Buffer];
        if (piece.length === 0) return;
        yield piece;
      }
    } finally {
      this.#link.off('change', giveUp);
    }
  }
}
