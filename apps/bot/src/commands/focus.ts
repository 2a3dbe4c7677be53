import { readActiveRole, writeActiveRole, type Worker } from '@citadel/registry';
import type { Place } from '../chat/chat';
import { Note } from '../home/note';
import type { About } from '../outbox/message';
import type { Services } from '../services';
import type { Project } from '../projects/project';

/** A button's request for text lapses, so that it cannot catch a message sent hours later. */
const EXPECTED_MS = 30 * 60_000;

/** Where a message goes when it does not say. */
export class Focus {
  constructor(private readonly services: Pick<Services, 'db' | 'projects'>) {}

  /** A topic that is not bound follows its chat. */
  project(place: Place): Project {
    const bound = [place, { chatId: place.chatId }].map((one) => this.#served(this.#bound(one)));
    return bound.find(Boolean) ?? (this.services.projects[0] as Project);
  }

  /** The folder that a topic is bound to, if Citadel is not serving it now. */
  unserved(place: Place): string | undefined {
    const dir = place.topicId === undefined ? undefined : this.#bound(place);
    return this.#served(dir) ? undefined : dir;
  }

  setProject(place: Place, project: Project): void {
    this.#note<string>('project', place).set(project.dir);
    if (place.topicId !== undefined) this.setWorker(place, project, this.worker(place, project));
  }

  worker(place: Place, project: Project): Worker {
    const id = this.#topicWorker(place, project)?.get() ?? readActiveRole(project.stateDir)?.role;
    if (id === undefined) return project.worker(project.settings.activeRole);
    // A message meant for a worker that has been removed must not start the developer.
    return project.registry.worker(id) ?? project.worker('consultant');
  }

  setWorker(place: Place, project: Project, { id }: Worker): void {
    const ofTopic = this.#topicWorker(place, project);
    if (ofTopic) ofTopic.set(id);
    else if (readActiveRole(project.stateDir)?.role !== id && !project.isGone) {
      writeActiveRole(project.stateDir, id);
    }
  }

  /** What a plain message sent here at that time is about, after a button has asked for one. */
  expected(place: Place, sentAt: number): About | undefined {
    const expected = this.#note<{ about: About; until: number }>('expected', place).get();
    return expected && sentAt < expected.until ? expected.about : undefined;
  }

  expect(place: Place, about: About | undefined): void {
    const note = this.#note('expected', place);
    if (about) note.set({ about, until: Date.now() + EXPECTED_MS });
    else note.clear();
  }

  /** Each topic keeps its own worker, so that a talk in one never redirects the talk in another. */
  #topicWorker(place: Place, { dir }: Project): Note<string> | undefined {
    return place.topicId === undefined ? undefined : this.#note('worker', place, dir);
  }

  #bound(place: Place): string | undefined {
    return this.#note<string>('project', place).get();
  }

  #served(dir: string | undefined): Project | undefined {
    return this.services.projects.find((project) => project.dir === dir);
  }

  #note<T>(name: string, { chatId, topicId }: Place, ...more: string[]): Note<T> {
    return new Note(this.services.db, name, chatId, topicId, ...more);
  }
}
