import { isInRepository } from '@citadel/job';
import { withAllBeneath, type Spec, type SpecFacts } from '@citadel/spec-store';
import type { Project } from '../projects/project';
import { code, rich } from '../text/rich';
import { withFacts } from './facts';
import { tellOfHeld } from './held';
import { JobMessages } from './messages';
import { ProjectPlan } from './plan';
import { mayHaveToAct, schedule } from './schedule';
import { Slot } from './slot';
import { isClaimedByBot } from './states';
import { requeued, type JobStore, type QueuedJob } from './store';
import type { JobParts } from './task';
import type { Tasks } from './tasks';

/** Carries out what `schedule` decides, as far as `parallelSpecs` and `after` allow. */
export class Scheduler {
  #rounds = 0;

  constructor(
    private readonly parts: JobParts,
    private readonly store: JobStore,
    private readonly tasks: Tasks,
    private readonly closing: AbortSignal,
    private readonly afterRound: (project: Project) => void,
  ) {}

  get isBusy(): boolean {
    return this.#rounds > 0;
  }

  /** Starts whatever has become ready. */
  wake(project: Project): void {
    const isWanted = this.#slots(project).some((slot) => slot.isWanted);
    if (this.closing.aborted || (!isWanted && this.#followed(project).size === 0)) return;
    this.#rounds++;
    void this.round(project)
      .catch((error: unknown) => this.parts.log.error(error))
      .finally(() => this.#rounds--);
  }

  /** Starts, drops and moves a project's jobs, as far as they can be now. */
  async round(project: Project): Promise<void> {
    // Outside git, jobs share the project folder.
    const inGit = await isInRepository(project.dir).catch(() => false);
    const places = inGit ? project.settings.parallelSpecs : 1;
    const followed = (specs: readonly Spec[]) => {
      const ids = this.#followed(project);
      return specs.filter(({ id }) => ids.has(id));
    };
    await withFacts(this.store, project, followed, (known, specs) => {
      if (this.closing.aborted || project.isGone) return;
      const unused = places - this.#jobs(project, 'running').length;
      const free = Slot.shareOut(this.#slots(project), unused);
      const { start, drop, move } = schedule(this.store.list(project.dir), known, free);
      for (const job of drop) this.#drop(job, specs);
      for (const job of move) this.#moveOver(project, job, known);
      for (const job of start) this.tasks.enter(project, { ...job, state: 'running' });
      // What was known of the other jobs no longer holds.
      if (drop.length + move.length > 0) return this.wake(project);
      tellOfHeld(this.parts, this.store, project, known);
      new ProjectPlan(this.parts, project).follow(known);
      this.afterRound(project);
    });
  }

  #drop(job: QueuedJob, specs: readonly Spec[]): void {
    const spec = specs.find(({ id }) => id === job.specId);
    this.unqueue(job, spec);
    const why =
      spec?.status === 'approved' ? 'its text changed' : `it is ${spec?.status ?? 'gone'}`;
    const text = rich`${code(job.specId)} was taken off the queue: ${why}.`;
    this.parts.outbox.post(job.place, { text });
  }

  /** As part of a plan, since one change beneath can move many results, and each has a card. */
  #moveOver(project: Project, job: QueuedJob, known: SpecFacts[]): void {
    const facts = known.filter(({ spec }) => spec.id === job.specId);
    this.parts.db.transaction(() => {
      this.store.move({ ...requeued(job), move: 'ordered' });
      if (job.pull?.state !== 'open')
        new ProjectPlan(this.parts, project).add(withAllBeneath(facts), job.place);
    });
  }

  /** Takes a job off the queue, and keeps any work that it has. */
  unqueue(job: QueuedJob, spec: Spec | undefined): void {
    new JobMessages(this.parts, job).dropAll('the job was taken off the queue');
    if (!job.order) return this.store.remove(job);
    const state = spec && isClaimedByBot(spec) ? 'passed' : 'kept';
    this.store.move({
      ...job,
      state,
      input: undefined,
      ciFailure: undefined,
      catchUp: undefined,
      move: job.move && 'stopped',
    });
  }

  /** The specs that a round of scheduling has to look at. */
  #followed(project: Project): Set<string> {
    const jobs = this.store.list(project.dir).filter(mayHaveToAct);
    return new Set([
      ...jobs.map(({ specId }) => specId),
      ...new ProjectPlan(this.parts, project).membership.specIds,
    ]);
  }

  #jobs(project: Project, state: QueuedJob['state']): QueuedJob[] {
    return this.store.list(project.dir).filter((job) => job.state === state);
  }

  #slots(project: Project): Slot[] {
    const running = new Set(this.#jobs(project, 'running').map(({ specId }) => specId));
    return this.tasks
      .of(project)
      .filter(({ job }) => running.has(job.specId))
      .map(({ slot }) => slot);
  }
}
