import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { CheckCall, Packed, Parcel, ProofReport } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import { Queue } from 'bullmq';
import type { Link } from './link';
import {
  type Answer,
  answerSchema,
  LOOK_MS,
  NAMES,
  type Note,
  PREFIX,
  read,
  type Ticket,
  TICKET_MS,
} from './protocol';

/** Redis drops a listener that falls a few megabytes behind. */
const PIECE_BYTES = 512 * 1024;

/** `stuck`: no other runner would fare better. */
export type Outcome = Answer | { outcome: 'stuck'; reason: string };

const LOST = { outcome: 'lost' } as const;

export interface ErrandOptions extends Pick<CheckCall, 'onCommand' | 'onStep' | 'signal'> {
  ticket: Ticket;
  objects: Extract<Packed, { outcome: 'packed' }>['objects'];
  onTaken: (runner: string) => void;
  /** Whether there is no point in waiting any longer. */
  isHopeless: () => boolean;
}

/** The bot's side of one try to have a check run: from the ticket to the answer. */
export class Errand {
  readonly id = randomUUID();
  readonly #over = new AbortController();
  readonly #packs = new Map<string, AsyncIterator<Buffer, undefined>>();
  #nap = new AbortController();
  #runner: { id: string; hasCommits: boolean } | undefined;
  #cutShort: Outcome | undefined;

  constructor(
    private readonly link: Link,
    private readonly version: string,
    private readonly options: ErrandOptions,
  ) {}

  /** Throws only when `signal` aborts. By then the ticket is gone, which stops the runner. */
  async run(): Promise<Outcome> {
    const { link, id, options } = this;
    const { redis } = link;
    const queue = new Queue(NAMES.queue(this.version), {
      connection: redis,
      prefix: PREFIX,
      skipVersionCheck: true,
      skipWaitingForReady: true,
      streams: { events: { maxLen: 100 } },
    }).on('error', () => undefined);
    try {
      await redis.set(NAMES.ticket(id), JSON.stringify(options.ticket), 'PX', TICKET_MS);
      await queue.add('check', {}, { jobId: id, removeOnComplete: true, removeOnFail: true });
      return await this.#await(queue);
    } catch (error) {
      options.signal?.throwIfAborted();
      return this.#refusal(error) ?? LOST;
    } finally {
      this.#over.abort();
      const cleared = Promise.allSettled([
        redis.del(NAMES.ticket(id), NAMES.answer(id)),
        queue.remove(id),
      ]).then(() => queue.close());
      // A Redis that has fallen silent must not hold up /stop.
      await Promise.race([cleared, sleep(LOOK_MS, undefined, { ref: false })]);
    }
  }

  hear({ runner, says }: Note): void {
    const { onCommand, onStep, onTaken } = this.options;
    if (says.type === 'taken') {
      this.#runner = { id: runner, hasCommits: false };
      onTaken(runner);
    }
    if (says.type === 'more') {
      this.#sendPiece(runner, says).catch((error: unknown) => {
        const reason = `The commits could not be packed for a runner: ${messageOf(error)}`;
        this.#end({ outcome: 'stuck', reason });
      });
    }
    if (says.type === 'command') {
      this.#runner = { id: runner, hasCommits: true };
      onCommand?.(says.command, says.purpose);
    }
    if (says.type === 'step') onStep(says.text);
    if (says.type === 'answered') this.#nap.abort();
  }

  /** A runner that asked for a piece meanwhile would wait for ever. One that is at work can go on. */
  notesWereLost(): void {
    if (!this.#runner?.hasCommits) this.#end(LOST);
  }

  /** Unlike a broken connection, a Redis that is full or read-only does not mend itself. */
  #refusal(error: unknown): Outcome | undefined {
    const { status, stream } = this.link.redis;
    // The status learns of a closed stream a moment later.
    if (status !== 'ready' || !stream.writable) return undefined;
    return { outcome: 'stuck', reason: `Redis refuses the check: ${messageOf(error)}` };
  }

  #end(outcome: Outcome): void {
    this.#cutShort ??= outcome;
    this.#nap.abort();
  }

  async #await(queue: Queue): Promise<Outcome> {
    const { signal, isHopeless } = this.options;
    let look: Promise<void> | undefined;
    for (;;) {
      const woken = AbortSignal.any([this.#nap.signal, ...(signal ? [signal] : [])]);
      await sleep(LOOK_MS, undefined, { signal: woken }).catch(() => undefined);
      this.#nap = new AbortController();
      signal?.throwIfAborted();
      if (this.#cutShort) return this.#cutShort;
      if (isHopeless()) return LOST;
      // Not awaited, so that a stop is heard while Redis is slow.
      look ??= this.#look(queue)
        .catch((error: unknown) => this.#refusal(error))
        .then((outcome) => outcome && this.#end(outcome))
        .finally(() => (look = undefined));
    }
  }

  async #look(queue: Queue): Promise<Outcome | undefined> {
    const { redis } = this.link;
    const isWanted = await redis.pexpire(NAMES.ticket(this.id), TICKET_MS);
    // In this order, since a runner answers before its job leaves the queue.
    const isQueued = (await queue.getJobState(this.id)) !== 'unknown';
    const text = await redis.get(NAMES.answer(this.id));
    if (text !== null) return this.#readAnswer(text);
    if (!isWanted) return LOST;
    if (isQueued) return undefined;
    return { outcome: 'stuck', reason: 'Each runner that took this check has died of it.' };
  }

  #readAnswer(text: string): Outcome {
    const answer = read(answerSchema, text);
    const { request } = this.options.ticket.parcel;
    if (answer && (answer.outcome !== 'checked' || answers(answer.report, request))) return answer;
    const reason = 'its answer does not fit the check';
    return this.#runner
      ? { outcome: 'failed', runner: this.#runner.id, reason }
      : { outcome: 'stuck', reason: `A runner failed: ${reason}.` };
  }

  async #sendPiece(runner: string, { transfer, held }: Note['says'] & { type: 'more' }) {
    if (held) this.#packs.set(transfer, piecesOf(this.options.objects(held, this.#over.signal)));
    const piece = await this.#packs.get(transfer)?.next();
    const base64 = piece?.value?.toString('base64') ?? '';
    if (!(await this.link.send(NAMES.inbox(runner), { transfer, base64 }))) this.#end(LOST);
  }
}

/** Whether a report is about exactly what was asked. */
function answers(report: ProofReport, request: Parcel['request']): boolean {
  if (report.outcome === 'setup-failed') return request.setup.includes(report.failed.command);
  const commands = report.runs.map(({ command }) => command);
  const kind = 'kind' in request ? request.kind : undefined;
  return (
    isDeepStrictEqual(commands, request.checks) && (!report.proof || report.proof.kind === kind)
  );
}

async function* piecesOf(pack: Readable): AsyncGenerator<Buffer, undefined> {
  let piece = Buffer.alloc(0);
  for await (const chunk of pack) {
    piece = Buffer.concat([piece, chunk as Buffer]);
    if (piece.length < PIECE_BYTES) continue;
    yield piece;
    piece = Buffer.alloc(0);
  }
  if (piece.length > 0) yield piece;
}
