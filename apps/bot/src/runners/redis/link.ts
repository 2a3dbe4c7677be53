import { EventEmitter, once } from 'node:events';
import { messageOf } from '@citadel/plain-text';
import { Redis, type RedisOptions } from 'ioredis';

/** How often each side shows that it is there, and so also finds out whether Redis is. */
export const BEAT_MS = 5000;

/** Also after a connection has fallen silent, as when a router has forgotten it. */
export const RECONNECTING: RedisOptions = {
  retryStrategy: (tries) => Math.min(tries * 200, 2000),
  connectTimeout: BEAT_MS,
  // Longer than the 10 s for which BullMQ waits for a job in one command.
  socketTimeout: 4 * BEAT_MS,
};

/** A command fails while Redis is away or silent, and is never sent late. */
const FAILING_FAST: RedisOptions = {
  ...RECONNECTING,
  enableOfflineQueue: false,
  maxRetriesPerRequest: 0,
  autoResubscribe: false,
};

interface Events {
  /** `trouble` has come or gone. With trouble, messages may have been lost. */
  change: [];
  message: [channel: string, text: string];
}

/** Two connections to Redis that keep coming back: one for commands, and one that listens. */
export class Link extends EventEmitter<Events> {
  readonly redis: Redis;
  /** Resolves once it is known whether Redis can be reached. */
  readonly tried: Promise<unknown> = once(this, 'change');
  readonly #listener: Redis;
  readonly #pings: NodeJS.Timeout;
  readonly #working = new Set<Redis>();
  #state: 'new' | 'up' | 'down' = 'new';
  #lastError: string | undefined;

  constructor(url: URL, channels: string[]) {
    super();
    this.setMaxListeners(0);
    this.redis = new Redis(url.href, FAILING_FAST);
    this.#listener = new Redis(url.href, FAILING_FAST);
    for (const client of [this.redis, this.#listener]) {
      client.on('error', ({ message, code }: NodeJS.ErrnoException) => {
        // A name with several addresses fails with no message.
        this.#lastError = message || code;
      });
      client.on('close', () => this.#lose(client));
    }
    this.redis.on('ready', () => this.#gain(this.redis));
    this.#listener.on('ready', () => {
      this.#listener.subscribe(...channels).then(
        () => this.#gain(this.#listener),
        (error: unknown) => {
          this.#lastError = messageOf(error);
          this.#listener.disconnect(true);
        },
      );
    });
    this.#listener.on('message', (channel: string, text: string) => {
      this.emit('message', channel, text);
    });
    // A router may drop a quiet connection without a word.
    this.#pings = setInterval(() => void this.#listener.ping().catch(() => undefined), BEAT_MS);
  }

  get trouble(): string | undefined {
    if (this.#state === 'up') return undefined;
    return `Redis cannot be reached (${this.#lastError ?? 'the connection was closed'}).`;
  }

  /** Says whether anyone was listening. */
  send(channel: string, message: object): Promise<boolean> {
    return this.redis.publish(channel, JSON.stringify(message)).then(Boolean, () => false);
  }

  close(): void {
    clearInterval(this.#pings);
    this.removeAllListeners();
    this.redis.disconnect();
    this.#listener.disconnect();
  }

  #gain(client: Redis): void {
    if (this.#working.add(client).size < 2) return;
    this.#state = 'up';
    this.#lastError = undefined;
    this.emit('change');
  }

  #lose(client: Redis): void {
    this.#working.delete(client);
    if (this.#state === 'down') return;
    this.#state = 'down';
    this.emit('change');
  }
}
