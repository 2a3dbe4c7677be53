import type { Worker } from '@citadel/registry';
import type { Project } from '../projects/project';
import { bold, code, join, type Part, type Rich } from '../text/rich';

export const workerName = ({ icon, label }: Worker): string => `${icon} ${label}`.trim();

/** A first line. It names the project where there is more than one. */
export function heading(project: Project, title: string, ...details: Part[]): Rich {
  return join([bold(title), ...details, project.served.length > 1 && project.name], ' · ');
}

/** `subject` names the spec or the routine that it works on. */
export function workerHeading(project: Project, worker: Worker, subject?: string): Rich {
  return heading(project, workerName(worker), subject && code(subject));
}
