import { sheetPath } from '@citadel/bot-status';
import type { Worker } from '@citadel/registry';
import type { Project } from '../projects/project';
import { link } from '../text/links';
import { bold, code, join, toRich, type Part, type Rich } from '../text/rich';

export const workerName = ({ icon, label }: Worker): string => `${icon} ${label}`.trim();

/** A worker that has left the registry is called by its id. */
export function nameOfWorker(project: Project, id: string): string {
  const worker = project.registry.worker(id);
  return worker ? workerName(worker) : id;
}

/** The way from a spec's card to its sheet. The address holds no token: the browser has the cookie. */
export function sheetLink({ name, tunnel }: Project, specId: string): Part {
  return tunnel && link(toRich('Dashboard'), tunnel + sheetPath(name, specId));
}

/** A first line. It names the project where there is more than one. */
export function heading(project: Project, title: string, ...details: Part[]): Rich {
  return join([bold(title), ...details, project.served.length > 1 && project.name], ' · ');
}

/** `subject` names the spec or the routine that it works on. */
export function workerHeading(project: Project, worker: Worker, subject?: string): Rich {
  return heading(project, workerName(worker), subject && code(subject));
}
