import { setImmediate as nextTurn } from 'node:timers/promises';
import { writeJobs, type JobRecord } from '@citadel/spec-store';
import type { Project } from '../projects/project';

/** Keeps `state/jobs.json` in step with the database, for the dashboard and other programs. */
export class Publisher {
  #written: string | undefined;
  #writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly project: Project,
    private readonly records: () => JobRecord[],
    private readonly onError: (error: unknown) => void,
  ) {}

  /** With `anew`, the file is written even if the jobs are as they were. */
  publish({ anew = false } = {}): void {
    if (anew) this.#written = undefined;
    this.#writing = this.#writing.then(() => this.#write()).catch(this.onError);
  }

  settled(): Promise<void> {
    return this.#writing;
  }

  async #write(): Promise<void> {
    // By then the transaction that changed a job has ended, one way or the other.
    await nextTurn();
    const records = this.records();
    const text = JSON.stringify(records);
    if (text === this.#written || this.project.isGone) return;
    await writeJobs(this.project.stateDir, records);
    this.#written = text;
  }
}
