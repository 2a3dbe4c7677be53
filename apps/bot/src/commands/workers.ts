import { oneLine } from '@citadel/plain-text';
import { heading, workerName } from '../cards/heading';
import { button, MOST_BUTTONS, type Button } from '../outbox/message';
import type { Project } from '../projects/project';
import { bold, code, lines, rich } from '../text/rich';
import type { Handler } from './request';
import { abilities } from './role';

export const workers: Handler<'workers', 'focus'> = (_, { project, place }, { focus }) => {
  const active = focus.worker(place, project);
  return {
    text: lines(
      heading(project, 'Workers'),
      ...project.workers.map((worker) => {
        const mark = worker.id === active.id && bold(' (active)');
        return rich`${workerName(worker)}${mark} · ${code(worker.id)}\n    ${abilities(worker)}`;
      }),
    ),
    buttons: workerButtons(project),
  };
};

/** Each makes its worker the active one. */
export const workerButtons = (project: Project): Button[][] =>
  project.workers
    .slice(0, MOST_BUTTONS)
    .map((worker) => [
      button(project, oneLine(workerName(worker), 40), { kind: 'role', worker: worker.id }),
    ]);
