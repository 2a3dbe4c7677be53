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
    if (this.closing.aborted) return;
    const isWanted = this.tasks.of(project).some(({ slot }) => slot.isWanted);
    if (!isWanted && this.#followed(project, this.store.list(project.dir)).size === 0) return;
    this.#rounds++;
    void this.round(project)
      .catch((error: unknown) => this.parts.log.error(error))
      .finally(() => this.#rounds--);
  }

  /** Starts, drops and moves a project's jobs, as far as they can be now. */
  async round(project: Project): Promise<void> {
    const places = await this.#places(project);
    const followed = (specs: readonly Spec[], jobs: readonly QueuedJob[]) => {
      const ids = this.#followed(project, jobs);
      return specs.filter(({ id }) => ids.has(id));
    };
    await withFacts(this.store, project, followed, (known, specs, jobs) => {
      if (this.closing.aborted || project.isGone) return;
      const running = jobs.filter(({ state }) => state === 'running');
      const slots = running.flatMap(({ specId }) => this.tasks.find(project, specId)?.slot ?? []);
      const free = Slot.shareOut(slots, places - running.length);
      const { start, drop, move } = schedule(jobs, known, free);
      for (const job of drop) this.#drop(job, specs);
      for (const job of move) this.#moveOver(project, job, known);
      for (const job of start) this.tasks.enter(project, { ...job, state: 'running' });
      // What was known of the other jobs no longer holds.
      if (drop.length + move.length > 0) return this.wake(project);
      const waiting = jobs.filter((job) => !start.includes(job));
      tellOfHeld(this.parts, this.store, project, { known, jobs: waiting });
      ProjectPlan.of(this.parts, project).follow(known);
      this.afterRound(project);
    });
  }

  /** Outside git, jobs share the project folder. One that works in a copy saves asking git. */
  async #places(project: Project): Promise<number> {
    const { parallelSpecs } = project.settings;
    if (parallelSpecs === 1) return 1;
    const hasCopy = this.tasks.of(project).some(({ job }) => job.order?.base);
    return hasCopy || (await isInRepository(project.dir).catch(() => false)) ? parallelSpecs : 1;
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
        ProjectPlan.of(this.parts, project).add(withAllBeneath(facts), job.place);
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
  #followed(project: Project, jobs: readonly QueuedJob[]): Set<string> {
    return new Set([
      ...jobs.filter(mayHaveToAct).map(({ specId }) => specId),
      ...ProjectPlan.of(this.parts, project).membership.specIds,
    ]);
  }
}
