import { EventEmitter } from 'node:events';
import { isInRepository, type MergeRequest } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import {
  readEvidence,
  specDigest,
  withAllBeneath,
  type Spec,
  type SpecFacts,
} from '@citadel/spec-store';
import type { LeftOut } from '../cards/merge-cards';
import type { Place } from '../chat/chat';
import type { Project } from '../projects/project';
import { isExpected } from '../refusal';
import { code, rich } from '../text/rich';
import { discard, merge, undo } from './delivery';
import { factsOf, withFacts } from './facts';
import { tellOfHeld } from './held';
import { JobMessages } from './messages';
import { Parking } from './parking';
import { ProjectPlan } from './plan';
import { Publisher } from './publisher';
import { salvage } from './salvage';
import { mayHaveToAct, schedule } from './schedule';
import { Slot } from './slot';
import { isClaimedByBot, STATES } from './states';
import { JobStore, recordOf, requeued, runIdOf, type QueuedJob } from './store';
import { Task, type JobParts } from './task';
import { work } from './work';

export type JobRequest = { facts: SpecFacts } & Pick<
  QueuedJob,
  'place' | 'branch' | 'remote' | 'note' | 'input' | 'catchUp' | 'move' | 'stronger'
>;

export type MergeOrder = MergeRequest & { specId: string };

type Step = (task: Task, ...others: Task[]) => Promise<void>;

const STEPS = { work, merge, undo, discard };

/** Starts jobs as far as `parallelSpecs` and `after` allow, and sees each to its end. */
export class JobQueue {
  readonly store: JobStore;
  /** `ended`: a step on a job of that project has come to its proper end. */
  readonly events = new EventEmitter<{ ended: [Project] }>();
  readonly #tasks = new Map<Task, Promise<void>>();
  readonly #publishers = new Map<string, Publisher>();
  readonly #parkings = new Map<string, Parking>();
  readonly #closing = new AbortController();
  #scheduling = 0;

  constructor(private readonly parts: JobParts) {
    this.store = new JobStore(parts.db, (project) => {
      this.#publishers.get(project)?.publish();
      this.#parkings.get(project)?.updateSoon();
    });
  }

  parking(project: Project): Parking | undefined {
    return this.#parkings.get(project.dir);
  }

  /** All that is stored about a spec. No job has moved since, so a decision can act on it at once. */
  async facts(project: Project, spec: Spec): Promise<SpecFacts> {
    const facts = await factsOf(this.store, project, spec);
    // Evidence that is damaged says so here.
    return {
      ...facts,
      evidence: facts.evidence ?? (await readEvidence(project.stateDir, spec.id)),
    };
  }

  /** The same for several specs, of which one with damaged evidence counts as having none. */
  factsOfEach(project: Project, chosen: readonly Spec[]): Promise<SpecFacts[]> {
    return withFacts(
      this.store,
      project,
      () => chosen,
      (facts) => facts,
    );
  }

  /**
   * Queues a job for each spec, or more work on the one that it has. Those in a plan report silently,
   * and in one summary.
   */
  async order(project: Project, orders: JobRequest[], { asPlan = false } = {}): Promise<void> {
    this.parts.db.transaction(() => {
      for (const { facts, ...request } of orders) {
        const { spec } = facts;
        const key = { project: project.dir, specId: spec.id, digest: specDigest(spec) };
        const job = { ...this.store.get(project.dir, spec.id), ...key, ...request };
        const lastObstacle = request.input && job.obstacle;
        this.store.move(
          requeued({ ...job, move: request.move, lastObstacle, failedInput: undefined }),
        );
      }
      const members = orders.map(({ facts }) => facts);
      if (asPlan && orders[0]) this.#plan(project).add(members, orders[0].place);
    });
    await this.#schedule(project);
  }

  /** What the owner has written to a spec's job, and its developer has yet to get. */
  messages(project: Project, specId: string): JobMessages {
    return new JobMessages(this.parts, { project: project.dir, specId });
  }

  // `merge`, `discard` and `undo` return at once. The owner hears of each at `place` when it is over.

  /** Lands results, lowest first. With `leftOut`, one card tells of them all, and of those. */
  merge(project: Project, results: MergeOrder[], place: Place, leftOut?: LeftOut[]): void {
    const specIds = results.slice(1).map(({ specId }) => specId);
    const jobs = this.parts.db.transaction(() =>
      results.map(({ specId, ...request }, at) =>
        this.store.move({
          ...this.#kept(project, specId),
          state: 'merging',
          place,
          merge: request,
          mergeWith: at === 0 && leftOut ? { specIds, leftOut } : undefined,
        }),
      ),
    );
    const [first, ...others] = jobs;
    if (first) this.#start(project, first, merge, others);
  }

  /** Ends a job whose pull request is stored as merged. Resolves once that is over. */
  async arrive(project: Project, specId: string): Promise<void> {
    this.#enter(project, { ...this.#kept(project, specId), state: 'merging' });
    const task = this.#taskOf(project, specId);
    await (task && this.#tasks.get(task));
  }

  discard(project: Project, specId: string, place: Place): void {
    this.#enter(project, { ...this.#kept(project, specId), state: 'discarding', place });
  }

  undo(project: Project, spec: Spec, place: Place): void {
    const job = { project: project.dir, specId: spec.id, digest: specDigest(spec), place };
    this.#enter(project, { ...job, state: 'undoing' });
  }

  /** A job that is under way reports by itself when it has stopped. */
  async stop(project: Project, specId: string): Promise<'stopping' | 'dropped' | undefined> {
    // A damaged spec queue must not keep the owner from stopping anything.
    const spec = await project.specs.get(specId).catch(() => undefined);
    const job = this.store.get(project.dir, specId);
    const hasWish = job?.wish !== undefined && job.wish.does !== 'revert';
    if (hasWish) this.store.follow(job, { wish: undefined });
    if (job?.state === 'queued') {
      this.#unqueue(job, spec);
      this.wake(project);
      return 'dropped';
    }
    const task = this.#taskOf(project, specId);
    task?.stop.abort();
    if (task) return 'stopping';
    return hasWish ? 'dropped' : undefined;
  }

  /** Whether anything goes on without the owner, given what waits for an answer. */
  isAtWork(project: Project, asking: readonly { job?: string }[]): boolean {
    const goesOn = (task: Task) =>
      task.project === project &&
      !task.slot.isWanted &&
      !asking.some(({ job }) => job === task.job.specId);
    return [...this.#tasks.keys()].some(goesOn) || this.#scheduling > 0;
  }

  /** Takes up what the last shutdown or crash left, and follows the project from here on. */
  recover(project: Project): void {
    const records = () => {
      const { specIds, began } = this.#plan(project).membership;
      const planOf = ({ specId }: QueuedJob) => (specIds.has(specId) ? began : undefined);
      return this.store.list(project.dir).map((job) => ({ ...recordOf(job), plan: planOf(job) }));
    };
    const onError = (error: unknown) => this.parts.log.error(error);
    this.#publishers.set(project.dir, new Publisher(project, records, onError));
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
      this.#start(project, job, step === 'work' ? salvage : STEPS[step], others);
    }
    const parking = new Parking(this.parts, this.store, project, () => this.wake(project));
    this.#parkings.set(project.dir, parking);
    parking.update();
    project.registry.on('change', () => this.wake(project));
    project.specs.on('change', ({ spec, external }) => {
      if (external && !isClaimedByBot(spec)) this.#taskOf(project, spec.id)?.stop.abort();
      this.wake(project);
    });
    this.refresh(project);
  }

  /** For a project whose files may have been replaced. */
  refresh(project: Project): void {
    this.#publishers.get(project.dir)?.publish({ anew: true });
    this.wake(project);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const task of this.#tasks.keys()) task.stop.abort();
    await Promise.allSettled(this.#tasks.values());
    for (const publisher of this.#publishers.values()) await publisher.settled();
  }

  /** Starts whatever has become ready. */
  wake(project: Project): void {
    const isWanted = this.#slots(project).some((slot) => slot.isWanted);
    if (this.#closing.signal.aborted || (!isWanted && this.#followed(project).size === 0)) return;
    this.#scheduling++;
    void this.#schedule(project)
      .catch((error: unknown) => this.parts.log.error(error))
      .finally(() => this.#scheduling--);
  }

  async #schedule(project: Project): Promise<void> {
    // Outside git, jobs share the project folder.
    const inGit = await isInRepository(project.dir).catch(() => false);
    const places = inGit ? project.settings.parallelSpecs : 1;
    const followed = (specs: readonly Spec[]) => {
      const ids = this.#followed(project);
      return specs.filter(({ id }) => ids.has(id));
    };
    await withFacts(this.store, project, followed, (known, specs) => {
      if (this.#closing.signal.aborted || project.isGone) return;
      const unused = places - this.#jobs(project, 'running').length;
      const free = Slot.shareOut(this.#slots(project), unused);
      const { start, drop, move } = schedule(this.store.list(project.dir), known, free);
      for (const job of drop) this.#drop(job, specs);
      for (const job of move) this.#moveOver(project, job, known);
      for (const job of start) this.#enter(project, { ...job, state: 'running' });
      // What was known of the other jobs no longer holds.
      if (drop.length + move.length > 0) return this.wake(project);
      tellOfHeld(this.parts, this.store, project, known);
      this.#plan(project).follow(known);
      this.#publishers.get(project.dir)?.publish();
    });
  }

  #drop(job: QueuedJob, specs: readonly Spec[]): void {
    const spec = specs.find(({ id }) => id === job.specId);
    this.#unqueue(job, spec);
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
      if (job.pull?.state !== 'open') this.#plan(project).add(withAllBeneath(facts), job.place);
    });
  }

  /** Moves a job to a state in which a step runs, and runs it. */
  #enter(project: Project, job: QueuedJob): void {
    this.store.move(job);
    const { step } = STATES[job.state];
    if (step) this.#start(project, job, STEPS[step]);
  }

  /** `others` are jobs that the same step takes along. */
  #start(project: Project, job: QueuedJob, step: Step, others: QueuedJob[] = []): void {
    const wake = () => this.wake(project);
    const taskFor = (one: QueuedJob) =>
      new Task(this.parts, this.store, project, one, this.#closing.signal, new Slot(wake));
    const tasks = [taskFor(job), ...others.map(taskFor)] as const;
    const ended = step(...tasks)
      .then(() => void this.events.emit('ended', project))
      .catch(async (error: unknown) => {
        // The first goes last, since a restart finds the others through it.
        for (const task of tasks.toReversed()) await this.#fail(task, error);
      })
      .finally(() => {
        for (const task of tasks) this.#tasks.delete(task);
        this.wake(project);
      });
    for (const task of tasks) this.#tasks.set(task, ended);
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

  #unqueue(job: QueuedJob, spec: Spec | undefined): void {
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
      ...this.#plan(project).membership.specIds,
    ]);
  }

  #plan(project: Project): ProjectPlan {
    return new ProjectPlan(this.parts, project);
  }

  #kept(project: Project, specId: string): QueuedJob {
    const job = this.store.get(project.dir, specId);
    if (!job) throw new Error(`${specId} has no job.`);
    return job;
  }

  #jobs(project: Project, state: QueuedJob['state']): QueuedJob[] {
    return this.store.list(project.dir).filter((job) => job.state === state);
  }

  #slots(project: Project): Slot[] {
    const running = new Set(this.#jobs(project, 'running').map(({ specId }) => specId));
    return [...this.#tasks.keys()]
      .filter((task) => task.project === project && running.has(task.job.specId))
      .map(({ slot }) => slot);
  }

  #taskOf(project: Project, specId: string): Task | undefined {
    return [...this.#tasks.keys()].find(
      (task) => task.project === project && task.job.specId === specId,
    );
  }
}
