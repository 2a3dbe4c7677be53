import { messageOf } from '@citadel/plain-text';
import type { Project } from '../projects/project';
import { isExpected } from '../refusal';
import { code, rich } from '../text/rich';
import { discard, merge, undo } from './delivery';
import { salvage } from './salvage';
import { Slot } from './slot';
import { STATES } from './states';
import { runIdOf, type JobStore, type QueuedJob } from './store';
import { Task, type JobParts } from './task';
import { work } from './work';

type Step = (task: Task, ...others: Task[]) => Promise<void>;

/** A job lines up for the machine before its first wait, so that jobs keep the order of their start. */
const workInLine: Step = (task) => task.parts.places.inLine(task, () => work(task));

const STEPS = { work: workInLine, merge, undo, discard };

interface Listener {
  /** A step has come to its proper end. */
  onEnded: (project: Project) => void;
  /** A slot has come free, or is wanted back. */
  onSlot: (project: Project) => void;
}

/** Runs the steps of jobs, and sees each to its end. */
export class Tasks {
  readonly #all = new Map<Task, Promise<void>>();

  constructor(
    private readonly parts: JobParts,
    private readonly store: JobStore,
    private readonly closing: AbortSignal,
    private readonly listener: Listener,
  ) {}

  of(project: Project): Task[] {
    return [...this.#all.keys()].filter((task) => task.project === project);
  }

  find(project: Project, specId: string): Task | undefined {
    return this.of(project).find(({ job }) => job.specId === specId);
  }

  /** Resolves once the step that is under way for a spec, if any, is over. */
  async ended(project: Project, specId: string): Promise<void> {
    const task = this.find(project, specId);
    await (task && this.#all.get(task));
  }

  /** Takes up the steps that the last shutdown or crash cut short. */
  recover(project: Project): void {
    const jobs = this.store.list(project.dir);
    const followers = (job: QueuedJob) =>
      job.state === 'merging' ? (job.mergeWith?.specIds ?? []) : [];
    const led = new Set(jobs.flatMap(followers));
    for (const job of jobs) {
      const { step } = STATES[job.state];
      if (!step || led.has(job.specId)) continue;
      const others = followers(job)
        .flatMap((id) => this.store.get(project.dir, id) ?? [])
        .filter(({ state }) => state === 'merging');
      const atWork = project.registry.worker(job.atWork ?? '');
      const cut = { project, place: job.place, runId: runIdOf(job), specId: job.specId };
      this.parts.workers.closeInterrupted(cut, atWork);
      this.start(project, job, step === 'work' ? salvage : STEPS[step], others);
    }
  }

  async stopAll(): Promise<void> {
    for (const task of this.#all.keys()) task.stop.abort();
    await Promise.allSettled(this.#all.values());
  }

  /** Moves a job to a state in which a step runs, and runs it. */
  enter(project: Project, job: QueuedJob): void {
    this.store.move(job);
    const { step } = STATES[job.state];
    if (step) this.start(project, job, STEPS[step]);
  }

  /** `others` are jobs that the same step takes along. */
  start(project: Project, job: QueuedJob, step: Step, others: QueuedJob[] = []): void {
    const wake = () => this.listener.onSlot(project);
    const taskFor = (one: QueuedJob) =>
      new Task(this.parts, this.store, project, one, this.closing, new Slot(wake));
    const tasks = [taskFor(job), ...others.map(taskFor)] as const;
    const ended = step(...tasks)
      .then(() => this.listener.onEnded(project))
      .catch(async (error: unknown) => {
        // The first goes last, since a restart finds the others through it.
        for (const task of tasks.toReversed()) await this.#fail(task, error);
      })
      .finally(() => {
        for (const task of tasks) this.#all.delete(task);
        this.listener.onSlot(project);
      });
    for (const task of tasks) this.#all.set(task, ended);
  }

  async #fail(task: Task, error: unknown): Promise<void> {
    const { log } = this.parts;
    const { job } = task;
    if (task.closing.aborted) return;
    if (!isExpected(error)) log.error(error);
    const reason = messageOf(error);
    await task.release('approved', reason).catch((second: unknown) => log.error(second));
    const text = rich`⚠️ ${code(job.specId)}: ${reason}`;
    await task.conclude(job.order ? 'kept' : 'none', { text });
  }
}
