import type { Worker } from '@citadel/registry';
import type { WorkerSettings } from '@citadel/worker-runner';
import { workerHeading } from '../cards/heading';
import type { Project } from '../projects/project';
import { Activity, type ActivityParts, type Assignment } from './activity';
import type { AskOwner } from './asks/asks';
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
  begin(assignment: Assignment): Activity {
    return new Activity(this.parts, assignment);
  }

  /** Asks in the name of a job's developer, while no run of it is under way. */
  askingFor({
    project,
    place,
    specId,
  }: Pick<Assignment, 'project' | 'place' | 'specId'>): AskOwner {
    const worker = project.worker('developer');
    const about = { project: project.dir, worker: worker.id, job: specId };
    const heading = workerHeading(project, worker, specId);
    return (ask) => this.parts.asks.ask({ ...ask, place, about, heading });
  }

  /** Clears up after an activity that a crash cut short. `worker` is the one whose run was open. */
  closeInterrupted(
    assignment: Omit<Assignment, 'worker' | 'stop'>,
    worker: Worker | undefined,
  ): void {
    const { project, place, runId, specId } = assignment;
    LiveView.clear(this.parts, place, runId);
    if (worker) new Journal(this.parts, project, worker, { runId, specId }).interrupted();
  }
}
