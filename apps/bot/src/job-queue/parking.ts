import { randomUUID } from 'node:crypto';
import type { Project } from '../projects/project';
import { paragraphs } from '../text/rich';
import type { AskOwner } from '../workers/asks/asks';
import { askForMore } from '../workers/asks/budget';
import { askPermission } from '../workers/asks/permission';
import { askQuestion } from '../workers/asks/question';
import { NO_MATERIAL } from '../workers/input/input';
import { requeued, type JobStore, type QueuedJob } from './store';
import type { JobParts } from './task';
import type { JobAnswer, JobAsk, Wish } from './wishes';

const PARKED = 'The job is parked, and goes on when you answer.';

/** The owner's word on a parked job: to go on, with what its developer is to be told, or to stop. */
type Reply = JobAnswer[] | 'stop';

interface Card {
  withdraw: AbortController;
  /** False while the job's work is still being put away, when the card only keeps the question open. */
  saysParked: boolean;
  reply?: Reply;
}

/** Keeps a card open for each parked job of a project, and queues the job when it is answered. */
export class Parking {
  readonly #cards = new Map<string, Card>();

  constructor(
    private readonly parts: Pick<JobParts, 'db' | 'log' | 'workers'>,
    private readonly store: JobStore,
    private readonly project: Project,
    private readonly onAnswered: () => void,
  ) {}

  /** Waits for the transaction that has changed a job to end. */
  updateSoon(): void {
    Promise.resolve()
      .then(() => this.update())
      .catch((error: unknown) => this.parts.log.error(error));
  }

  /** Brings the cards in line with the stored jobs. */
  update(): void {
    const parked = new Set<string>();
    for (const job of this.store.list(this.project.dir)) {
      if (job.ask?.phase !== 'parked') continue;
      parked.add(job.ask.id);
      const card = this.#cards.get(job.ask.id);
      const isPutAway = job.state === 'kept';
      if (!card || (isPutAway && !card.saysParked && !card.reply)) this.#show(job, job.ask);
      if (!card?.reply || !isPutAway) continue;
      if (card.reply === 'stop') this.store.save({ ...job, ask: undefined });
      else this.store.move(requeued({ ...job, answers: card.reply }));
      this.onAnswered();
    }
    for (const [id, { withdraw }] of this.#cards) {
      if (parked.has(id)) continue;
      this.#cards.delete(id);
      withdraw.abort();
    }
  }

  /** Moves a parked job's card to the end of the chat at `place`. Says whether it has one. */
  askAgain(specId: string, place: QueuedJob['place']): boolean {
    const job = this.store.get(this.project.dir, specId);
    if (job?.state !== 'kept' || !job.ask) return false;
    this.store.save({ ...job, place, ask: { ...job.ask, id: randomUUID(), isRecalled: true } });
    return true;
  }

  #show({ place, specId, state }: QueuedJob, { id, wish, isRecalled }: JobAsk): void {
    const { project } = this;
    const card: Card = { withdraw: new AbortController(), saysParked: state === 'kept' };
    const earlier = this.#cards.get(id);
    this.#cards.set(id, card);
    earlier?.withdraw.abort();
    // A card that takes this one's place goes on in the same message.
    const lastWords = () => (this.#cards.has(id) ? undefined : 'It no longer waits here.');
    const askOwner = this.parts.workers.askingFor({ project, place, specId });
    const ask: AskOwner = (one) =>
      askOwner({
        ...one,
        slot: id,
        silent: true,
        isStale: !isRecalled,
        timeoutMs: undefined,
        text: paragraphs(one.text, card.saysParked && PARKED),
        closing: (outcome) => (outcome.kind === 'withdrawn' ? lastWords() : one.closing(outcome)),
      });
    this.#replyTo(wish, ask, card.withdraw.signal)
      .then((reply) => {
        if (card.withdraw.signal.aborted) return;
        card.reply = reply;
        this.update();
      })
      .catch((error: unknown) => this.parts.log.error(error));
  }

  async #replyTo(wish: Wish, ask: AskOwner, signal: AbortSignal): Promise<Reply> {
    if ('budget' in wish) {
      const spender = { db: this.parts.db, project: this.project };
      return (await askForMore(spender, ask, wish.budget, signal)) ? [] : 'stop';
    }
    if ('request' in wish) {
      return [{ ...wish, permission: await askPermission(ask, wish.request, 0, signal) }];
    }
    const given = (await askQuestion(ask, wish.question, signal)) ?? '';
    const { value: text, attachments = [] } = typeof given === 'string' ? { value: given } : given;
    return [{ ...wish, words: { ...NO_MATERIAL, text, attachments } }];
  }
}
