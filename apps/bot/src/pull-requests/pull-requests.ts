import { once } from 'node:events';
import { newJobName } from '@citadel/job';
import { specDigest, type SpecFacts } from '@citadel/spec-store';
import type { Place } from '../chat/chat';
import type { PullWish } from '../job-queue/pull';
import type { QueuedJob } from '../job-queue/store';
import { LIMITS } from '../limits';
import type { Project } from '../projects/project';
import { isExpected } from '../refusal';
import { attend } from './attend';
import { Visit, type PullParts } from './visit';

/** A step often makes way for another. The limit is for a forge that says one thing and does another. */
const STEPS_AT_ONCE = 4;

interface Watch {
  pauseMs: number;
  timer?: NodeJS.Timeout;
  round?: Promise<void>;
  isWoken: boolean;
}

const isFollowed = ({ pull, wish }: QueuedJob) => !!wish || (!!pull && pull.state !== 'closed');
const heightOf = ({ order }: QueuedJob) => order?.base?.stack?.results.length ?? 0;

/** Opens pull requests and follows them. While a project has none, it has no timer and asks nothing. */
export class PullRequests {
  readonly #watches = new Map<Project, Watch>();
  readonly #closing = new AbortController();

  constructor(private readonly parts: PullParts) {
    parts.jobs.events.on('ended', (project) => this.wake(project));
  }

  get busy(): boolean {
    return [...this.#watches.values()].some(({ round }) => round !== undefined);
  }

  /** Stores the owner's word for jobs at rest. They hear at `place` what comes of it. */
  ask(
    project: Project,
    wishes: { specId: string; wish: PullWish }[],
    place: Place,
    remote?: string,
  ): void {
    const { db, jobs } = this.parts;
    db.transaction(() => {
      for (const { specId, wish } of wishes) {
        const job = jobs.store.get(project.dir, specId);
        if (!job) continue;
        jobs.store.save({ ...job, place, remote: job.remote ?? remote });
        jobs.store.follow(job, { wish });
      }
    });
    this.wake(project);
  }

  /** Has a merge on `remote` taken back by a pull request. */
  revert(project: Project, { spec, evidence }: SpecFacts, remote: string, place: Place): void {
    const job = { project: project.dir, specId: spec.id, digest: specDigest(spec), place, remote };
    const wish = { does: 'revert', name: newJobName(`revert_${spec.id}`) } as const;
    this.parts.jobs.store.move({
      ...job,
      state: 'reverting',
      branch: evidence?.base?.branch,
      wish,
    });
    this.wake(project);
  }

  /** Looks now, and again soon. */
  wake(project: Project): void {
    const watch = this.#watches.get(project) ?? { pauseMs: 0, isWoken: false };
    this.#watches.set(project, watch);
    watch.pauseMs = LIMITS.poll.firstMs;
    watch.isWoken = true;
    this.#begin(project, watch);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const { timer } of this.#watches.values()) clearTimeout(timer);
    // Each step can be repeated, so a forge that does not answer holds up no shutdown.
    const rounds = [...this.#watches.values()].map(async ({ round }) => round);
    await Promise.race([Promise.all(rounds), once(AbortSignal.timeout(1000), 'abort')]);
  }

  #begin(project: Project, watch: Watch): void {
    if (watch.round || this.#closing.signal.aborted) return;
    clearTimeout(watch.timer);
    if (this.#followed(project).length === 0) return;
    watch.isWoken = false;
    watch.round = this.#round(project, watch)
      .catch((error: unknown) => {
        if (!isExpected(error) && !this.#closing.signal.aborted) this.parts.log.error(error);
      })
      .finally(() => {
        watch.round = undefined;
        if (this.#closing.signal.aborted) return;
        if (watch.isWoken) return this.#begin(project, watch);
        watch.timer = setTimeout(() => this.#begin(project, watch), watch.pauseMs).unref();
        watch.pauseMs = Math.min(watch.pauseMs * 2, LIMITS.poll.longestMs);
      });
  }

  async #round(project: Project, watch: Watch): Promise<void> {
    const { parts } = this;
    const { signal } = this.#closing;
    for (const { specId } of this.#followed(project)) {
      for (let step = 0; step < STEPS_AT_ONCE && !project.isGone && !signal.aborted; step++) {
        const spec = await project.specs.get(specId);
        const [facts] = spec ? await parts.jobs.factsOfEach(project, [spec]) : [];
        const job = parts.jobs.store.get(project.dir, specId);
        if (!facts || !job || !isFollowed(job)) break;
        if (!(await attend(new Visit(parts, project, facts, job, signal)))) break;
        watch.pauseMs = LIMITS.poll.firstMs;
      }
    }
  }

  /** Lowest first, since a pull request needs the one beneath it. */
  #followed(project: Project): QueuedJob[] {
    const jobs = this.parts.jobs.store.list(project.dir).filter(isFollowed);
    return jobs.sort((a, b) => heightOf(a) - heightOf(b));
  }
}
