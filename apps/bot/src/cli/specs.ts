import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '@citadel/paths';
import { readProjects, type ProjectEntry } from '@citadel/registry';
import { openSpecStore, type Spec } from '@citadel/spec-store';
import { chooseProjects, findProject, locate } from '../projects/locate';
import type { Location, ProjectOptions } from '../projects/locate';
import { enterHome } from './enter-home';
import { printJson, printRows } from './print';

const queueOf = ({ stateDir }: Location) => join(stateDir, 'spec_queue.json');

export async function specs(options: ProjectOptions & { json?: boolean }): Promise<void> {
  const known = readProjects(enterHome().dir);
  const named = options.project?.map((text) => findProject(known, text)?.dir ?? text);
  const project = named ?? projectHere(known, options.stateDir);
  const locations = chooseProjects(known, { ...options, project });
  const all = (await Promise.all(locations.map(readSpecs))).flat();

  const rows = all.map(({ project, id, status, title }) => [project, id, status, title]);
  if (options.json) printJson(all);
  else if (rows.length) printRows(locations.length > 1 ? rows : rows.map((row) => row.slice(1)));
  else console.error('No specs yet.');
}

export async function readSpecs(location: Location): Promise<(Spec & { project: string })[]> {
  const stored = await openSpecStore(queueOf(location)).list();
  return stored.map((spec) => ({ ...spec, project: location.name }));
}

/** The current folder if it has specs, else the nearest known project around it. */
function projectHere(known: ProjectEntry[], stateDir?: string): string[] | undefined {
  const here = process.cwd();
  if (here !== '/' && existsSync(queueOf(locate(here, stateDir)))) return [here];
  const around = known.map(({ dir }) => dir).filter((dir) => isInside(dir, here));
  return around.length ? around.sort().slice(-1) : undefined;
}
