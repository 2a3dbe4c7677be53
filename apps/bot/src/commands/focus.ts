import { activeWorker, readOnlyWorker, writeActiveRole, type Worker } from '@citadel/registry';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import { StoredValue } from '../home/stored-value';
import type { About } from '../outbox/message';
import type { Project } from '../projects/project';

/** A button's request for text lapses, so that it cannot catch a message sent hours later. */
const EXPECTED_MS = 30 * 60_000;

/** Where a message goes when it does not say. */
export class Focus {
  constructor(
    private readonly db: Database,
    private readonly projects: readonly Project[],
  ) {}

  /** A topic that is not bound follows its chat. */
  project(place: Place): Project {
    const bound = [place, { chatId: place.chatId }].map((one) => this.#served(this.#bound(one)));
    return bound.find(Boolean) ?? (this.projects[0] as Project);
  }

  /** The folder that a topic is bound to, if Citadel is not serving it now. */
  unserved(place: Place): string | undefined {
    const dir = place.topicId === undefined ? undefined : this.#bound(place);
    return this.#served(dir) ? undefined : dir;
  }

  setProject(place: Place, project: Project): void {
    this.#stored<string>('project', place).set(project.dir);
    if (place.topicId !== undefined) this.setWorker(place, project, this.worker(place, project));
  }

  worker(place: Place, project: Project): Worker {
    return this.active(place, project).worker;
  }

  /** Who gets plain text. With a `problem`, the owner's choice is unknown and it is a read-only one. */
  active(place: Place, project: Project): { worker: Worker; problem?: string } {
    const config = project.registry.current;
    const id = this.#topicWorker(place, project)?.get();
    const { worker, problem } =
      id === undefined
        ? activeWorker(project.stateDir, config)
        : { worker: project.registry.worker(id) };
    // The reviewer always exists, and is always read-only.
    return { worker: worker ?? (readOnlyWorker(config) as Worker), problem };
  }

  setWorker(place: Place, project: Project, { id }: Worker): void {
    const ofTopic = this.#topicWorker(place, project);
    if (ofTopic) return ofTopic.set(id);
    const { worker, since } = activeWorker(project.stateDir, project.registry.current);
    const isStored = since !== undefined && worker?.id === id;
    if (!isStored && !project.isGone) writeActiveRole(project.stateDir, id);
  }

  /** What a plain message sent here at that time is about, after a button has asked for one. */
  expected(place: Place, sentAt: number): About | undefined {
    const expected = this.#stored<{ about: About; until: number }>('expected', place).get();
    return expected && sentAt < expected.until ? expected.about : undefined;
  }

  expect(place: Place, about: About | undefined): void {
    const stored = this.#stored('expected', place);
    if (about) stored.set({ about, until: Date.now() + EXPECTED_MS });
    else stored.clear();
  }

  /** Each topic keeps its own worker, so that a talk in one never redirects the talk in another. */
  #topicWorker(place: Place, { dir }: Project): StoredValue<string> | undefined {
    return place.topicId === undefined ? undefined : this.#stored('worker', place, dir);
  }

  #bound(place: Place): string | undefined {
    return this.#stored<string>('project', place).get();
  }

  #served(dir: string | undefined): Project | undefined {
    return this.projects.find((project) => project.dir === dir);
  }

  #stored<T>(name: string, { chatId, topicId }: Place, ...more: string[]): StoredValue<T> {
    return new StoredValue(this.db, name, chatId, topicId, ...more);
  }
}
