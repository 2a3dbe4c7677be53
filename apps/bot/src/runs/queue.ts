import { messageOf } from '@citadel/plain-text';
import type { Worker } from '@citadel/registry';
import type { Log } from '../home/log';
import { LIMITS } from '../limits';
import { FolderGone, type Project } from '../projects/project';
import { isExpected, Refusal } from '../refusal';
import type { Places } from '../runners/places';
import type { Accounts } from '../workers/accounts/accounts';
import { payerOf } from '../workers/accounts/pause';
import { Conversation, type ConversationParts } from './conversation';
import { doubtAbout, holdRun, holdSlot } from './hold';
import { noteSending, postNotice, removeNotice } from './queued-notice';
import { recoverRuns } from './recover';
import { conversationSettings } from './settings';
import { RunStore, threadOf, type QueuedRun } from './store';

export type NewRun = Pick<
  QueuedRun,
  'id' | 'place' | 'messageId' | 'sentAt' | 'input' | 'fresh' | 'compact' | 'routine'
>;

export type RunParts = Omit<ConversationParts, 'store' | 'closing'> & {
  accounts: Accounts;
  log: Log;
  places: Places;
  /** The `id` of the chat service. */
  botId: string;
  /** The ids of the workers that `warmUp` starts. */
  startedAhead: readonly string[];
};

interface Active {
  run: QueuedRun;
  startedAt: number;
  stop: AbortController;
  ended: Promise<void>;
}

const laneOf = (run: QueuedRun) => `${threadOf(run)}\n${run.project}`;

/** Each thread of each project serves its messages one at a time, in order. */
export class RunQueue {
  readonly store: RunStore;
  readonly #active = new Map<string, Active>();
  readonly #closing = new AbortController();
  readonly #parts: RunParts & ConversationParts;

  constructor(parts: RunParts) {
    this.store = new RunStore(parts.db);
    this.#parts = { ...parts, store: this.store, closing: this.#closing.signal };
  }

  add(project: Project, worker: Worker, request: NewRun): void {
    const run: QueuedRun = {
      ...request,
      project: project.dir,
      worker: worker.id,
      chat: this.#parts.botId,
      state: 'queued',
      round: 0,
      starts: 0,
      forReader: worker.type === 'chat',
    };
    const busy = this.#active.has(laneOf(run));
    const ahead = busy ? this.store.countQueued(project.dir, threadOf(run)) + 1 : 0;
    if (ahead > LIMITS.queuedRuns) {
      throw new Refusal(
        `${worker.label} already has ${LIMITS.queuedRuns} messages waiting, so this one was not ` +
          'queued. Send it again later, or clear the queue with /stop',
      );
    }
    const about = { project: project.dir, worker: worker.id };
    const { db, outbox } = this.#parts;
    const isNew = db.transaction(() => {
      // So that a reply to the owner's own message goes to the same worker.
      if (run.messageId !== undefined)
        outbox.sent.record({ place: run.place, piece: 0, about }, run.messageId);
      return this.store.add(run);
    });
    if (!isNew) return;
    const pause = this.#parts.accounts.pauseHolding(worker);
    if (!busy) this.#pump(project, run);
    else if (!run.routine) postNotice(outbox, project, worker, run, { ahead, pause });
  }

  /** Puts a held run back in its place in the queue. Says whether it has to wait there. */
  release(project: Project, run: QueuedRun): boolean {
    const busy = this.#active.has(laneOf(run));
    const forReader = project.worker(run.worker).type === 'chat';
    this.#parts.db.transaction(() => {
      this.store.save(run, { state: 'queued', sentAt: Date.now(), starts: 0, forReader });
      this.#parts.outbox.takeButtons({ slot: holdSlot(run) });
    });
    this.#pump(project, run);
    return busy;
  }

  /** Lets a queued message join the run that is under way. If that ends first, it keeps its place. */
  sendNow(project: Project, run: QueuedRun): void {
    this.#parts.db.transaction(() => {
      this.store.save(run, { sendNow: true });
      noteSending(this.#parts.outbox, project, project.worker(run.worker), run);
    });
  }

  /** Ends a run wherever it stands. One that is under way reports by itself that it has stopped. */
  cancel(run: QueuedRun): 'stopping' | 'dropped' {
    const active = this.#active.get(laneOf(run));
    const isActive = active?.run.id === run.id;
    this.#parts.db.transaction(() => {
      if (run.state !== 'answered') this.store.save(run, { state: 'done' });
      removeNotice(this.#parts.outbox, run);
      this.#parts.outbox.takeButtons({ slot: holdSlot(run) });
    });
    if (isActive) active.stop.abort();
    return isActive ? 'stopping' : 'dropped';
  }

  running(project: Project): Active[] {
    return [...this.#active.values()].filter(({ run }) => run.project === project.dir);
  }

  /** Starts the workers' processes, so that a first message does not wait for one. */
  warmUp(project: Project): void {
    void project.checksKnown.then(() => this.#startAhead(project));
  }

  #startAhead(project: Project): void {
    const { runner, startedAhead, workers } = this.#parts;
    if (this.#closing.signal.aborted) return;
    try {
      for (const id of startedAhead) {
        const settings = conversationSettings(workers, project, project.worker(id));
        runner.thread(project.threadFile(id)).warm(settings);
      }
    } catch {
      // The first message meets the same fault, and reports it.
    }
  }

  /** Takes up what the last shutdown or crash left. */
  recover(project: Project): void {
    recoverRuns(this.#parts, project);
    for (const state of ['answered', 'queued'] as const) {
      for (const run of this.store.list(project.dir, state)) this.#pump(project, run);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const active = [...this.#active.values()];
    for (const { stop } of active) stop.abort();
    await Promise.allSettled(active.map(({ ended }) => ended));
  }

  /** Starts the next run of the thread that `like` is for, unless it is busy. */
  #pump(project: Project, like: QueuedRun): void {
    const lane = laneOf(like);
    if (this.#active.has(lane) || this.#closing.signal.aborted) return;
    const run = this.store.next(like.project, threadOf(like));
    if (!run) return;
    const stop = new AbortController();
    const ended = this.#serve(project, run, stop)
      .catch((error: unknown) => this.#fail(project, run, stop.signal, error))
      .then(() => {
        this.#active.delete(lane);
        this.#pump(project, run);
      });
    this.#active.set(lane, { run, stop, ended, startedAt: Date.now() });
  }

  async #serve(project: Project, run: QueuedRun, stop: AbortController): Promise<void> {
    const { db, outbox, store } = this.#parts;
    if (project.isGone) throw new FolderGone(project);
    const worker = project.worker(run.worker);
    const writes = worker.type === 'terminal' && run.input !== undefined && !run.answer;
    const doubt =
      writes && doubtAbout(run, Date.now(), this.#parts.accounts.lastPauseOf(payerOf(worker)));
    const starts = run.starts + 1;
    await db.commit(() => {
      if (doubt) return holdRun(this.#parts, project, run, doubt);
      removeNotice(outbox, run);
      if (!run.answer) store.save(run, { state: 'running', starts, writes });
    }, stop.signal);
    if (doubt) return;
    await project.checksKnown;
    const conversation = new Conversation(this.#parts, project, worker, run, stop);
    await this.#parts.places.whileTalking(() => conversation.serve());
  }

  /** Whatever went wrong, the run leaves the queue, so that the next one can start. */
  async #fail(project: Project, run: QueuedRun, stop: AbortSignal, error: unknown): Promise<void> {
    const { db, outbox, log } = this.#parts;
    const { signal } = this.#closing;
    if (signal.aborted) return;
    const stopped = stop.aborted && !run.answer;
    if (!stopped && !isExpected(error)) log.error(error);
    await db.commit(() => {
      if (stopped) outbox.post(run.place, { text: '⏹ Stopped.' });
      else if (this.store.get(run.id)) {
        holdRun(this.#parts, project, run, {
          why: 'error',
          message: messageOf(error),
        });
      }
    }, signal);
  }
}
