import { EventEmitter } from 'node:events';
import { messageOf } from '@citadel/plain-text';
import { readProjects } from '@citadel/registry';
import { hasStopped } from './bot-process';
import { Project, projectId } from './project';

/** The projects that `projects.json` marks as served. Emits `activity` when a look is due. */
export class Projects extends EventEmitter<{ activity: [] }> {
  #served: Project[] = [];

  constructor(
    private readonly home: string,
    private readonly builtinDir: string,
    private readonly pidFile: string,
  ) {
    super();
    this.setMaxListeners(0);
  }

  readonly botStopped = (): boolean => hasStopped(this.pidFile);

  /** Reads the file. While it is damaged, the last good list stands. */
  list(): { served: Project[]; problem?: string } {
    let entries;
    try {
      entries = readProjects(this.home).filter(({ served }) => served);
    } catch (error) {
      return { served: this.#served, problem: messageOf(error) };
    }
    const before = this.#served;
    this.#served = entries.map(
      (entry) =>
        before.find(({ id }) => id === projectId(entry)) ??
        new Project(entry, this.builtinDir, this.botStopped, () => this.emit('activity')),
    );
    for (const project of before) if (!this.#served.includes(project)) project.close();
    return { served: this.#served };
  }

  close(): void {
    for (const project of this.#served) project.close();
  }
}
