import { isInRepository, type MergeRequest } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import { readEvidence, specDigest, type Spec, type SpecFacts } from '@citadel/spec-store';
import type { Place } from '../chat/chat';
import type { Project } from '../projects/project';
import { isExpected } from '../refusal';
import { code, rich } from '../text/rich';
import { discard, merge, undo } from './delivery';
import { Publisher } from './publisher';
import { salvage } from './salvage';
import { schedule } from './schedule';
import { isClaimedByBot, STATES } from './states';
import { JobStore, recordOf, runIdOf, type QueuedJob } from './store';
import { Task, type JobParts } from './task';
import { work } from './work';

export type JobRequest = Pick<QueuedJob, 'place' | 'branch' | 'note' | 'input' | 'catchUp'>;

const STEPS = { work, merge, undo, discard };

/** Starts jobs as far as `parallelSpecs` and `after` allow, and sees each to its end. */
export class JobQueue {
  readonly store: JobStore;
  readonly #tasks = new Map<Task, Promise<void>>();
  readonly #publishers = new Map<string, Publisher>();
  readonly #closing = new AbortController();
  #scheduling = 0;

  constructor(private readonly parts: JobParts) {
    this.store = new JobStore(parts.db, (project) => this.#publishers.get(project)?.publish());
  }

  /** All that is stored about a spec. Its job is read last, so a decision can act on it at once. */
  async facts(project: Project, spec: Spec): Promise<SpecFacts> {
    const specs = await project.specs.list();
    const evidence = await readEvidence(project.stateDir, spec.id);
    const job = this.store.get(project.dir, spec.id);
    return { spec, specs, evidence, job: job && recordOf(job) };
  }

  /** The same for several specs, of which one with damaged evidence counts as having none. */
  async factsOfEach(project: Project, chosen: readonly Spec[]): Promise<SpecFacts[]> {
    const specs = await project.specs.list();
    const evidence = await Promise.all(
      chosen.map(({ id }) => readEvidence(project.stateDir, id).catch(() => undefined)),
    );
    const jobs = new Map(this.store.list(project.dir).map((job) => [job.specId, recordOf(job)]));
    return chosen.map((spec, at) => ({
      spec,
      specs,
      evidence: evidence[at],
      job: jobs.get(spec.id),
    }));
  }

  /** Queues a job for a spec, or more work on the one that it has. */
  async order(project: Project, spec: Spec, request: JobRequest): Promise<'started' | 'queued'> {
    const key = { project: project.dir, specId: spec.id, digest: specDigest(spec) };
    const job = { ...this.store.get(project.dir, spec.id), ...key, ...request };
    this.store.move({ ...job, state: 'queued', startedAt: undefined, obstacle: undefined });
    await this.#schedule(project);
    return this.store.get(project.dir, spec.id)?.state === 'queued' ? 'queued' : 'started';
  }

  // `merge`, `discard` and `undo` return at once. The owner hears of each at `place` when it is over.

  merge(project: Project, specId: string, place: Place, request: MergeRequest): void {
    this.#enter(project, {
      ...this.#kept(project, specId),
      state: 'merging',
      place,
      merge: request,
    });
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
    if (job?.state === 'queued') {
      this.#unqueue(job, spec);
      return 'dropped';
    }
    const task = this.#taskOf(project, specId);
    task?.stop.abort();
    return task && 'stopping';
  }

  get busy(): boolean {
    return this.#tasks.size > 0 || this.#scheduling > 0;
  }

  /** Takes up what the last shutdown or crash left, and follows the project from here on. */
  recover(project: Project): void {
    const records = () => this.store.list(project.dir).map(recordOf);
    const onError = (error: unknown) => this.parts.log.error(error);
    this.#publishers.set(project.dir, new Publisher(project, records, onError));
    for (const job of this.store.list(project.dir)) {
      const { step } = STATES[job.state];
      if (!step) continue;
      const atWork = project.registry.worker(job.atWork ?? '');
      const cut = { project, place: job.place, runId: runIdOf(job), specId: job.specId };
      this.parts.workers.closeInterrupted(cut, atWork);
      this.#start(project, job, step === 'work' ? salvage : STEPS[step]);
    }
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
    if (this.#closing.signal.aborted || !this.#jobs(project, 'queued').length) return;
    this.#scheduling++;
    void this.#schedule(project)
      .catch((error: unknown) => this.parts.log.error(error))
      .finally(() => this.#scheduling--);
  }

  async #schedule(project: Project): Promise<void> {
    // Outside git, jobs share the project folder.
    const inGit = await isInRepository(project.dir).catch(() => false);
    const specs = await project.specs.list();
    if (this.#closing.signal.aborted || project.isGone) return;
    const free =
      (inGit ? project.settings.parallelSpecs : 1) - this.#jobs(project, 'running').length;
    const { start, drop } = schedule(this.#jobs(project, 'queued'), specs, free);
    for (const job of drop) {
      const spec = specs.find(({ id }) => id === job.specId);
      this.#unqueue(job, spec);
      const why =
        spec?.status === 'approved' ? 'its text changed' : `it is ${spec?.status ?? 'gone'}`;
      const text = rich`${code(job.specId)} was taken off the queue: ${why}.`;
      this.parts.outbox.post(job.place, { text });
    }
    for (const job of start) this.#enter(project, { ...job, state: 'running' });
  }

  /** Moves a job to a state in which a step runs, and runs it. */
  #enter(project: Project, job: QueuedJob): void {
    this.store.move(job);
    const { step } = STATES[job.state];
    if (step) this.#start(project, job, STEPS[step]);
  }

  #start(project: Project, job: QueuedJob, step: (task: Task) => Promise<void>): void {
    const task = new Task(this.parts, this.store, project, job, this.#closing.signal);
    const ended = step(task)
      .catch((error: unknown) => this.#fail(task, error))
      .finally(() => {
        this.#tasks.delete(task);
        this.wake(project);
      });
    this.#tasks.set(task, ended);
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
    if (!job.order) return this.store.remove(job);
    const state = spec && isClaimedByBot(spec) ? 'passed' : 'kept';
    this.store.move({ ...job, state, input: undefined, catchUp: undefined });
  }

  #kept(project: Project, specId: string): QueuedJob {
    const job = this.store.get(project.dir, specId);
    if (!job) throw new Error(`${specId} has no job.`);
    return job;
  }

  #jobs(project: Project, state: QueuedJob['state']): QueuedJob[] {
    return this.store.list(project.dir).filter((job) => job.state === state);
  }

  #taskOf(project: Project, specId: string): Task | undefined {
    return [...this.#tasks.keys()].find(
      (task) => task.project === project && task.job.specId === specId,
    );
  }
}
