import type { Worker } from '@citadel/registry';
import type { WorkerSettings } from '@citadel/worker-runner';
import type { Project } from '../projects/project';
import { Activity, type ActivityParts, type Work } from './activity';
import { Journal } from './journal';
import { LiveView } from './live-view';
import { workerSettings, type Extras } from './settings';

/** How conversations and jobs put a worker to work. */
export class Workers {
  constructor(private readonly parts: ActivityParts) {}

  settings(project: Project, worker: Worker, extras: Extras): WorkerSettings {
    return workerSettings(this.parts.home, project, worker, extras);
  }

  /** Shows the work in the chat and the logs, until the activity is closed. */
  begin(work: Work): Activity {
    return new Activity(this.parts, work);
  }

  /** Clears up after an activity that a crash cut short. `worker` is the one whose run was open. */
  closeInterrupted(work: Omit<Work, 'worker' | 'stop'>, worker: Worker | undefined): void {
    const { project, place, runId, specId } = work;
    LiveView.clear(this.parts, place, runId);
    if (worker) new Journal(this.parts, project, worker, { runId, specId }).interrupted();
  }
}
