import { randomUUID } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Restored, Snapshots } from '@citadel/job';
import { isInside } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { Worker } from '@citadel/registry';
import { workerName } from '../cards/heading';
import { lossCard, uncomparedCard } from '../cards/loss-cards';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { Home } from '../home/home';
import type { Log } from '../home/log';
import { StoredValue } from '../home/stored-value';
import { LIMITS } from '../limits';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';

interface Parts {
  botId: string;
  db: Database;
  home: Home;
  log: Log;
  outbox: Outbox;
}

/** A snapshot that is yet to be compared. It is stored, so that a crash only delays its notice. */
interface Pending {
  id: string;
  chat: string;
  place: Place;
  /** All who could write meanwhile. Which of them did what cannot be told. */
  writers: string[];
}

/** Someone who can write in a project's own folder now. */
interface Writer {
  project: Project;
  name: string;
  pending?: Pending;
}

/** Guards the owner's work during one run. */
export interface Watch {
  /** Takes the snapshot, once. */
  beforeWrite: () => Promise<void>;
  /** Starts the comparison, and does not wait for it. */
  end: () => void;
}

/** Keeps the owner's uncommitted work before a conversation writes, and tells them what it lost. */
export class SafetyNet {
  readonly #dir: string;
  readonly #writers = new Set<Writer>();
  readonly #comparisons = new Set<Promise<void>>();
  readonly #closing = new AbortController();

  constructor(private readonly parts: Parts) {
    this.#dir = join(parts.home.private, 'snapshots');
  }

  watch(project: Project, worker: Worker, place: Place): Watch {
    const writer: Writer = { project, name: workerName(worker) };
    let phase: 'untaken' | 'taken' | 'ended' = 'untaken';
    const beforeWrite = async () => {
      if (phase === 'ended') throw new Error('The run is over.');
      if (phase === 'taken') return;
      writer.pending ??= { id: randomUUID(), chat: this.parts.botId, place, writers: [] };
      try {
        this.#enter(writer);
        await this.#snapshots(project).take(writer.pending.id, project.dir, this.#own(project));
      } catch (cause) {
        this.parts.log.error(cause);
        const why = `Citadel could not keep a copy of the owner's uncommitted work (${messageOf(cause)})`;
        throw new Error(`${why}, so nothing may be changed. Tell the owner.`, { cause });
      }
      if (this.#writers.has(writer)) phase = 'taken';
    };
    const end = () => {
      phase = 'ended';
      this.#writers.delete(writer);
      if (writer.pending) this.#compare(project, writer.pending, false);
    };
    return { beforeWrite, end };
  }

  /** Runs other work that writes in the project's folder, so that a notice names it too. */
  async alongside<T>(project: Project, name: string, work: () => Promise<T>): Promise<T> {
    const writer = { project, name };
    try {
      this.#enter(writer);
      return await work();
    } finally {
      this.#writers.delete(writer);
    }
  }

  /** Compares the snapshots of the runs that a crash cut. */
  recover(project: Project): void {
    for (const pending of this.#stored(project).get() ?? []) this.#compare(project, pending, true);
  }

  async restore(project: Project, id: string): Promise<Restored[]> {
    // A worker at work could swap a folder for a link in mid-restore, or destroy the same work again.
    const [writer] = this.#writersNear(project);
    if (writer) {
      throw new Refusal(
        `Nothing was restored yet, since ${writer.name} is changing files. Press Restore again afterwards, or after /stop`,
      );
    }
    const restored = await project.whileWritable(() => this.#snapshots(project).restore(id));
    if (restored) return restored;
    throw new Refusal('That snapshot is no longer kept, so nothing was changed.');
  }

  /** Also for projects that are no longer served. */
  async prune(lostBefore: number): Promise<void> {
    const idleBefore = lostBefore + LIMITS.memoryMs - LIMITS.idleSnapshotMs;
    for (const name of await readdir(this.#dir).catch(() => [])) {
      await new Snapshots(join(this.#dir, name)).prune({ lostBefore, idleBefore });
    }
  }

  get busy(): boolean {
    return this.#comparisons.size > 0;
  }

  /** Comparing now keeps what the owner does before the next start from being reported. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#comparisons);
  }

  #enter(writer: Writer): void {
    this.#writers.add(writer);
    const near = this.#writersNear(writer.project);
    for (const { project, pending } of near) {
      if (!pending) continue;
      pending.writers = [...new Set([...pending.writers, ...near.map(({ name }) => name)])];
      this.#stored(project).set([...this.#allBut(project, pending), pending]);
    }
  }

  #compare(project: Project, pending: Pending, afterCrash: boolean): void {
    const { botId, db, log, outbox } = this.parts;
    const { id, writers } = pending;
    const place = pending.chat === botId ? pending.place : outbox.ownerPlace;
    const compare = async () => {
      const losses = await this.#snapshots(project).compare(id);
      await db.commit(() => {
        const card = losses.length > 0 && lossCard(project, { id, losses, writers, afterCrash });
        if (card) outbox.post(place, card);
        this.#stored(project).set(this.#allBut(project, pending));
      }, this.#closing.signal);
    };
    const comparison = compare()
      .catch((error: unknown) => {
        if (this.#closing.signal.aborted) return;
        log.error(error);
        outbox.whenThereIsRoom(() => outbox.post(place, uncomparedCard(project, id, error)));
      })
      .finally(() => this.#comparisons.delete(comparison));
    this.#comparisons.add(comparison);
  }

  #writersNear({ dir }: Project): Writer[] {
    return [...this.#writers].filter(
      ({ project }) => isInside(dir, project.dir) || isInside(project.dir, dir),
    );
  }

  /** Citadel's own folders, which may lie in the project and which no worker can write. */
  #own({ served }: Project): string[] {
    const { home } = this.parts;
    const states = served.map(({ stateDir }) => stateDir);
    return [...states, home.dir, home.private, home.work, home.files, home.cache];
  }

  #snapshots({ slug }: Project): Snapshots {
    return new Snapshots(join(this.#dir, slug));
  }

  #stored({ dir }: Project): StoredValue<Pending[]> {
    return new StoredValue(this.parts.db, 'snapshots', dir);
  }

  #allBut(project: Project, { id }: Pending): Pending[] {
    return (this.#stored(project).get() ?? []).filter((one) => one.id !== id);
  }
}
