import { EventEmitter } from 'node:events';
import type { MergeRequest } from '@citadel/job';
import { readEvidence, specDigest, type Spec, type SpecFacts } from '@citadel/spec-store';
import type { LeftOut } from '../cards/merge-cards';
import type { Place } from '../chat/chat';
import type { Project } from '../projects/project';
import { merge } from './delivery';
import { factsOf, withFacts } from './facts';
import { JobMessages } from './messages';
import { Parking } from './parking';
import { ProjectPlan } from './plan';
import { Publisher } from './publisher';
import { Scheduler } from './scheduler';
import { isClaimedByBot } from './states';
import { JobStore, recordOf, requeued, type QueuedJob } from './store';
import type { JobParts, Task } from './task';
import { Tasks } from './tasks';

export type JobRequest = { facts: SpecFacts } & Pick<
  QueuedJob,
  'place' | 'branch' | 'remote' | 'note' | 'input' | 'catchUp' | 'move' | 'stronger'
>;

export type MergeOrder = MergeRequest & { specId: string };

/** What the rest of the bot can ask of jobs. */
export class JobQueue {
  readonly store: JobStore;
  /** `ended`: a step on a job of that project has come to its proper end. */
  readonly events = new EventEmitter<{ ended: [Project] }>();
  readonly #tasks: Tasks;
  readonly #scheduler: Scheduler;
  readonly #publishers = new Map<string, Publisher>();
  readonly #parkings = new Map<string, Parking>();
  readonly #closing = new AbortController();

  constructor(private readonly parts: JobParts) {
    this.store = new JobStore(parts.db, (project) => {
      this.#publishers.get(project)?.publish();
      this.#parkings.get(project)?.updateSoon();
    });
    const { signal } = this.#closing;
    this.#tasks = new Tasks(parts, this.store, signal, {
      onEnded: (project) => this.events.emit('ended', project),
      onSlot: (project) => this.wake(project),
    });
    this.#scheduler = new Scheduler(parts, this.store, this.#tasks, signal, (project) =>
      this.#publishers.get(project.dir)?.publish(),
    );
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
      if (asPlan && orders[0]) ProjectPlan.of(this.parts, project).add(members, orders[0].place);
    });
    await this.#scheduler.round(project);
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
    if (first) this.#tasks.start(project, first, merge, others);
  }

  /** Ends a job whose pull request is stored as merged. Resolves once that is over. */
  async arrive(project: Project, specId: string): Promise<void> {
    this.#tasks.enter(project, { ...this.#kept(project, specId), state: 'merging' });
    await this.#tasks.ended(project, specId);
  }

  discard(project: Project, specId: string, place: Place): void {
    this.#tasks.enter(project, { ...this.#kept(project, specId), state: 'discarding', place });
  }

  undo(project: Project, spec: Spec, place: Place): void {
    const job = { project: project.dir, specId: spec.id, digest: specDigest(spec), place };
    this.#tasks.enter(project, { ...job, state: 'undoing' });
  }

  /** A job that is under way reports by itself when it has stopped. */
  async stop(project: Project, specId: string): Promise<'stopping' | 'dropped' | undefined> {
    // A damaged spec queue must not keep the owner from stopping anything.
    const spec = await project.specs.get(specId).catch(() => undefined);
    const job = this.store.get(project.dir, specId);
    const hasWish = job?.wish !== undefined && job.wish.does !== 'revert';
    if (hasWish) this.store.follow(job, { wish: undefined });
    if (job?.state === 'queued') {
      this.#scheduler.unqueue(job, spec);
      this.wake(project);
      return 'dropped';
    }
    const task = this.#tasks.find(project, specId);
    task?.stop.abort();
    if (task) return 'stopping';
    return hasWish ? 'dropped' : undefined;
  }

  /** Whether anything goes on without the owner, given what waits for an answer. */
  isAtWork(project: Project, asking: readonly { job?: string }[]): boolean {
    const goesOn = (task: Task) =>
      !task.slot.isWanted && !asking.some(({ job }) => job === task.job.specId);
    return this.#tasks.of(project).some(goesOn) || this.#scheduler.isBusy;
  }

  /** Takes up what the last shutdown or crash left, and follows the project from here on. */
  recover(project: Project): void {
    const records = () => {
      const { specIds, began } = ProjectPlan.of(this.parts, project).membership;
      const planOf = ({ specId }: QueuedJob) => (specIds.has(specId) ? began : undefined);
      return this.store.list(project.dir).map((job) => ({ ...recordOf(job), plan: planOf(job) }));
    };
    const onError = (error: unknown) => this.parts.log.error(error);
    this.#publishers.set(project.dir, new Publisher(project, records, onError));
    this.#tasks.recover(project);
    const parking = new Parking(this.parts, this.store, project, () => this.wake(project));
    this.#parkings.set(project.dir, parking);
    parking.update();
    project.registry.on('change', () => this.wake(project));
    project.specs.on('change', ({ spec, external }) => {
      if (external && !isClaimedByBot(spec)) this.#tasks.find(project, spec.id)?.stop.abort();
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
    await this.#tasks.stopAll();
    for (const publisher of this.#publishers.values()) await publisher.settled();
  }

  /** Starts whatever has become ready. */
  wake(project: Project): void {
    this.#scheduler.wake(project);
  }

  #kept(project: Project, specId: string): QueuedJob {
    const job = this.store.get(project.dir, specId);
    if (!job) throw new Error(`${specId} has no job.`);
    return job;
  }
}
