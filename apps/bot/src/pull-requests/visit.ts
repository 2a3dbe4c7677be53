import type { Forge, OtherRemote } from '@citadel/forge';
import type { SpecFacts } from '@citadel/spec-store';
import { pullCard } from '../cards/pull-cards';
import type { Database } from '../home/database';
import type { Log } from '../home/log';
import type { Secrets } from '../home/secrets';
import type { Following, Pull } from '../job-queue/pull';
import type { JobQueue } from '../job-queue/queue';
import { recordOf, type QueuedJob } from '../job-queue/store';
import type { Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Forges } from '../projects/forges';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import type { Part } from '../text/rich';
import type { Wording } from './description';

export interface PullParts {
  db: Database;
  forges: Forges;
  jobs: JobQueue;
  log: Log;
  outbox: Outbox;
  secrets: Secrets;
}

/** One turn of attention to one job's pull request. The job may move at any `await`. */
export class Visit {
  constructor(
    readonly parts: PullParts,
    readonly project: Project,
    private known: SpecFacts,
    private readonly first: QueuedJob,
    readonly signal: AbortSignal,
  ) {}

  /** As it is stored now, or last was. */
  get job(): QueuedJob {
    return this.parts.jobs.store.get(this.project.dir, this.first.specId) ?? this.first;
  }

  get pull(): Pull {
    const { pull } = this.job;
    if (!pull) throw new Error(`${this.first.specId} has no pull request.`);
    return pull;
  }

  /** As they were last read, but for the job. */
  get facts(): SpecFacts {
    return { ...this.known, job: recordOf(this.job) };
  }

  get host() {
    const { log, secrets } = this.parts;
    const onError = (error: unknown) => log.error(error);
    return { signal: this.signal, redact: secrets.redact, onError };
  }

  /** Says whether the job is still there. */
  async refresh(): Promise<boolean> {
    const { project, parts, first } = this;
    const spec = (await project.specs.get(first.specId)) ?? this.known.spec;
    this.known = await parts.jobs.facts(project, spec);
    return this.known.job !== undefined;
  }

  async forge(): Promise<Forge | OtherRemote> {
    const { remote } = this.job;
    const forge = await this.parts.forges.of(this.project, remote);
    if (forge) return forge;
    throw new Refusal(
      `There is no remote to push to. Run: git remote add ${remote ?? 'origin'} <url>`,
    );
  }

  async wording(forge: Forge | OtherRemote): Promise<Wording> {
    const { harmless } = await import('@citadel/forge');
    const [issue] = forge.kind === 'other' ? [] : forge.linkedIn(this.known.spec.issue ?? '');
    return { clean: (text) => harmless(this.parts.secrets.redact(text)), issue };
  }

  /** Stores news together with the messages that `tell` posts of it. */
  commit(news: Following, tell?: () => void): Promise<void> {
    return this.parts.db.commit(() => {
      this.parts.jobs.store.follow(this.first, news);
      tell?.();
    }, this.signal);
  }

  card(title: string, ...rows: Part[]): Message {
    return pullCard(this.project, this.facts, title, ...rows);
  }

  /** A card's buttons replace those of the job's earlier cards. */
  post(message: Message): void {
    const { project, specId, place } = this.job;
    const { outbox } = this.parts;
    if (!message.slot && message.buttons) outbox.takeButtons({ project, specId });
    outbox.post(place, { about: { project, worker: 'developer', job: specId }, ...message });
  }
}
