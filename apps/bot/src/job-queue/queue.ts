import { isInRepository } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import { specDigest, type Spec } from '@citadel/spec-store';
import { showButton } from '../cards/spec-card';
import type { Project } from '../projects/project';
import { isExpected, Refusal } from '../refusal';
import type { Services } from '../services';
import { code, rich } from '../text/rich';
import { LiveView } from '../workers/live-view';
import { discard, merge, undo } from './landing';
import { isInCycle, isOurs, schedule } from './schedule';
import { JobStore, runIdOf, type QueuedJob } from './store';
import { Task } from './task';
import { salvage, work } from './work';

type Step = (task: Task) => Promise<void>;
export type JobRequest = Pick<QueuedJob, 'place' | 'note' | 'input' | 'catchUp'>;

const LANDINGS = { merging: merge, undoing: undo, discarding: discard };

/** Starts jobs as far as `parallelSpecs` and `after` allow, and sees each to its end. */
export class JobQueue {
  readonly store: JobStore;
  readonly #tasks = new Map<Task, Promise<void>>();
  readonly #closing = new AbortController();
  #scheduling = 0;

  constructor(private readonly services: Services) {
    this.store = new JobStore(services.db);
  }

  /** Queues a job for an approved spec, or more work on the one it has. Says whether it waits. */
  async add(project: Project, spec: Spec, request: JobRequest): Promise<boolean> {
    const specs = await project.specs.list();
    const job = this.store.get(project.dir, spec.id);
    if (job) refuseBusy(job);
    if (job?.state === 'passed' && isOurs(spec)) {
      if (!request.input && !request.catchUp) {
        throw new Refusal(`${spec.id} has passed and waits for you: /merge ${spec.id}`);
      }
    } else if (spec.status !== 'approved') {
      const show = showButton(project, spec.id);
      throw new Refusal(`${spec.id} is ${spec.status}. Only an approved spec can run.`, [show]);
    }
    if (isInCycle(spec, specs)) {
      throw new Refusal(`${spec.id} waits for itself, through a cycle in "after". Revise it.`);
    }
    const key = { project: project.dir, specId: spec.id, digest: specDigest(spec) };
    this.store.save({ ...job, ...key, ...request, state: 'queued', startedAt: undefined });
    await this.#schedule(project);
    return this.store.get(project.dir, spec.id)?.state === 'queued';
  }

  /** Merges, undoes or discards. The owner hears of it when it is over. */
  land(project: Project, job: QueuedJob & { state: keyof typeof LANDINGS }): void {
    const present = this.store.get(job.project, job.specId);
    if (present) refuseBusy(present);
    this.store.save(job);
    this.#start(project, job, LANDINGS[job.state]);
  }

  /** One that is under way says itself when it has stopped. */
  async stop(project: Project, specId: string): Promise<'stopping' | 'dropped' | undefined> {
    const spec = await project.specs.get(specId);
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
    for (const job of this.store.list(project.dir)) {
      const { state } = job;
      if (state === 'queued' || state === 'passed' || state === 'kept') continue;
      LiveView.clear(this.services, job.place, runIdOf(job));
      this.#start(project, job, state === 'running' ? salvage : LANDINGS[state]);
    }
    project.registry.on('change', () => this.wake(project));
    project.specs.on('change', ({ spec, external }) => {
      if (external && !isOurs(spec)) this.#taskOf(project, spec.id)?.stop.abort();
      this.wake(project);
    });
    this.wake(project);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const task of this.#tasks.keys()) task.stop.abort();
    await Promise.allSettled(this.#tasks.values());
  }

  /** Starts whatever has become ready. */
  wake(project: Project): void {
    if (this.#closing.signal.aborted || !this.#jobs(project, 'queued').length) return;
    this.#scheduling++;
    void this.#schedule(project)
      .catch((error: unknown) => this.services.log.error(error))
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
      this.services.outbox.post(job.place, { text });
    }
    for (const { job } of start) {
      this.store.save(job, { state: 'running' });
      this.#start(project, job, work);
    }
  }

  #start(project: Project, job: QueuedJob, step: Step): void {
    const task = new Task(this.services, this.store, project, job, this.#closing.signal);
    const ended = step(task)
      .catch((error: unknown) => this.#fail(task, error))
      .finally(() => {
        this.#tasks.delete(task);
        this.wake(project);
      });
    this.#tasks.set(task, ended);
  }

  async #fail(task: Task, error: unknown): Promise<void> {
    const { log } = this.services;
    const { job } = task;
    if (task.closing.aborted) return;
    if (!isExpected(error)) log.error(error);
    const reason = messageOf(error);
    await task.release('approved', reason).catch((second: unknown) => log.error(second));
    const text = rich`⚠️ ${code(job.specId)}: ${reason}`;
    await task.conclude(job.order ? { state: 'kept' } : 'over', { text });
  }

  #unqueue(job: QueuedJob, spec: Spec | undefined): void {
    const state = spec && isOurs(spec) ? 'passed' : 'kept';
    if (job.order) this.store.save(job, { state, input: undefined, catchUp: undefined });
    else this.store.delete(job);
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

export function refuseBusy({ specId, state }: QueuedJob): void {
  if (state === 'passed' || state === 'kept') return;
  const mend = state === 'queued' || state === 'running' ? ` To end it: /stop ${specId}` : '';
  throw new Refusal(`The job of ${specId} is already ${state}.${mend}`);
}
