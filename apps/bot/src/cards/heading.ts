import type { Worker } from '@citadel/registry';
import type { Project } from '../projects/project';
import { bold, code, join, type Part, type Rich } from '../text/rich';

export const workerName = ({ icon, label }: Worker): string => `${icon} ${label}`.trim();

/** A first line. It names the project where there is more than one. */
export function heading(project: Project, title: string, ...details: Part[]): Rich {
  return join([bold(title), ...details, project.served.length > 1 && project.name], ' · ');
}

export function workerHeading(project: Project, worker: Worker, specId?: string): Rich {
  return heading(project, workerName(worker), specId && code(specId));
}
