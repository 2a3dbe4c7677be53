import { setTimeout as sleep } from 'node:timers/promises';
import {
  SpecStoreError,
  type Spec,
  type SpecStatus,
  type TransitionOptions,
} from '@citadel/spec-store';
import type { Runner } from '@citadel/worker-runner';
import type { Database } from '../home/database';
import type { Home } from '../home/home';
import type { Log } from '../home/log';
import type { Secrets } from '../home/secrets';
import type { Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Forges } from '../projects/forges';
import { FolderGone, type Project } from '../projects/project';
import { Refusal } from '../refusal';
import type { Places } from '../runners/places';
import type { Runners } from '../runners/redis/runners';
import { code, rich } from '../text/rich';
import type { Workers } from '../workers/workers';
import { JobMessages } from './messages';
import { ProjectPlan } from './plan';
import type { Slot } from './slot';
import { BY_BOT, isClaimedByBot, type State } from './states';
import type { JobChange, JobStore, QueuedJob } from './store';

export interface JobParts {
  db: Database;
  forges: Forges;
  home: Home;
  log: Log;
  outbox: Outbox;
  places: Places;
  runner: Runner;
  runners?: Runners;
  safetyNet: { alongside<T>(project: Project, name: string, work: () => Promise<T>): Promise<T> };
  secrets: Secrets;
  workers: Workers;
}

const RETRY_MS = 500;
const isTemporary = (error: unknown): error is Error =>
  error instanceof FolderGone ||
  (error instanceof SpecStoreError && ['damaged', 'write-failed', 'locked'].includes(error.code));

/** How a task ends: the job's next state, and the messages that report it. */
export interface Conclusion {
  task: Task;
  next: State;
  report: Message | Message[];
  change?: JobChange;
  /** Set where the report's buttons do not replace those of the job's earlier cards. */
  leavesCards?: boolean;
}

/** One stretch of work on a job: running it, merging it, undoing it or discarding it. */
export class Task {
  readonly stop = new AbortController();

  constructor(
    readonly parts: JobParts,
    readonly store: JobStore,
    readonly project: Project,
    private stored: QueuedJob,
    /** Aborts when the bot shuts down, which leaves the job as a crash would. */
    readonly closing: AbortSignal,
    readonly slot: Slot,
  ) {
    this.stop.signal.addEventListener('abort', () => this.#noteStop());
  }

  /** The job as it was last stored. */
  get job(): QueuedJob {
    return this.stored;
  }

  /** Whether it works as part of a plan, whose summary rings in the place of its own messages. */
  get isInPlan(): boolean {
    const { specIds } = ProjectPlan.of(this.parts, this.project).membership;
    return this.job.state === 'running' && specIds.has(this.job.specId);
  }

  get messages(): JobMessages {
    return new JobMessages(this.parts, this.job);
  }

  async spec(): Promise<Spec> {
    const spec = await this.#find();
    if (spec) return spec;
    throw new Refusal(`Spec ${this.job.specId} is no longer in the spec queue.`);
  }

  save(change: JobChange): void {
    this.stored = this.store.save({ ...this.job, ...change });
  }

  /** Makes the spec executing, if it still is the text that was approved. */
  async claim(): Promise<Spec> {
    const spec = await this.spec();
    if (isClaimedByBot(spec)) return spec;
    return this.moveSpec('executing', { by: BY_BOT, from: 'approved', digest: this.job.digest });
  }

  /** Moves the spec on from executing, unless that has happened or another program holds it. */
  async release(to: SpecStatus, reason?: string, by = BY_BOT): Promise<Spec | undefined> {
    const spec = await this.#find();
    return spec && isClaimedByBot(spec)
      ? this.moveSpec(to, {
          by,
          from: 'executing',
          reason: reason && this.parts.secrets.redact(reason),
        })
      : spec;
  }

  moveSpec(to: SpecStatus, options: TransitionOptions): Promise<Spec> {
    return this.#insist(() => this.project.specs.transition(this.job.specId, to, options));
  }

  /** Puts the job back in the queue, where it starts again by itself. */
  requeue(change?: JobChange): void {
    this.store.move({ ...this.job, ...change, state: 'queued' });
  }

  /** Ends the task. The job's next state is stored together with the message that reports it. */
  conclude(next: State, report: Message | Message[], change?: JobChange): Promise<void> {
    return this.concludeWith([{ task: this, next, report, change }]);
  }

  /** Ends several tasks that have worked as one, in a single transaction. */
  concludeWith(conclusions: Conclusion[]): Promise<void> {
    for (const { task } of conclusions) task.#backUpEvidence();
    return this.parts.db.commit(() => {
      for (const conclusion of conclusions) conclusion.task.#end(conclusion);
    }, this.closing);
  }

  #end({ next, report, change, leavesCards }: Conclusion): void {
    const messages = [report].flat();
    if (next === 'none') this.store.remove(this.job);
    else this.store.move({ ...this.job, ...change, state: next });
    const { project, specId } = this.job;
    const hasButtons = messages.some(({ buttons }) => buttons?.length);
    if (hasButtons && !leavesCards) this.parts.outbox.takeButtons({ project, specId });
    for (const message of messages) this.#post(message);
    if (next === 'none') this.messages.dropAll('the job was over');
    if (next === 'kept') this.messages.holdOver();
  }

  /** So that a job which crashes while it is being stopped does not resume. */
  #noteStop(): void {
    if (this.closing.aborted) return;
    this.parts.outbox.whenThereIsRoom(() => {
      const stored = this.store.get(this.job.project, this.job.specId);
      if (stored?.state === 'running') this.save({ afterCrash: 'was-stopped' });
    });
  }

  /** Before the card is sent, so that its buttons work even if the state folder is deleted next. */
  #backUpEvidence(): void {
    try {
      this.project.backup.keepEvidence(this.job.specId);
    } catch (error) {
      this.parts.log.error(error);
    }
  }

  #find(): Promise<Spec | undefined> {
    return this.#insist(() => this.project.specs.get(this.job.specId));
  }

  /** Finished work must not count as failed because the spec queue is out of order for a while. */
  async #insist<T>(access: () => Promise<T>): Promise<T> {
    for (let told; ;) {
      try {
        if (this.project.isGone) throw new FolderGone(this.project);
        return await access();
      } catch (error) {
        if (!isTemporary(error) || this.closing.aborted) throw error;
        const how = this.stop.signal.aborted ? 'cannot end without' : 'waits for';
        const text = rich`⏸ ${code(this.job.specId)} ${how} the spec queue: ${error.message}`;
        if (how !== told) await this.parts.db.commit(() => this.#post({ text }), this.closing);
        told = how;
        await sleep(RETRY_MS, undefined, { signal: this.closing });
      }
    }
  }

  #post(message: Message): void {
    const about = { project: this.project.dir, worker: 'developer', job: this.job.specId };
    const silent = message.silent === true || this.isInPlan;
    this.parts.outbox.post(this.job.place, { about, ...message, silent });
  }
}
