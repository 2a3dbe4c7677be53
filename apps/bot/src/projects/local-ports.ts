import { existsSync, readFileSync } from 'node:fs';
import { dashboardPortFile } from '../home/home';
import { Refusal } from '../refusal';
import { editConfig, listEdit } from './edit-config';
import type { Project } from './project';

/** The dashboard shows what no worker may read, so its port is never offered. */
function isDashboards({ home }: Project, port: number): boolean {
  const file = dashboardPortFile(home);
  return existsSync(file) && Number(readFileSync(file, 'utf8')) === port;
}

export const mayOffer = (project: Project, port: number): boolean =>
  !project.settings.localPorts.includes(port) && !isDashboards(project, port);

/** Adds a port to the project's settings, as the owner's own change. */
export function addLocalPort(project: Project, port: number): void {
  if (isDashboards(project, port))
    throw new Refusal(`Port ${port} is the dashboard's, so it stays closed.`);
  editConfig(
    project,
    listEdit('localPorts', (open) => open === port, port),
  );
}
