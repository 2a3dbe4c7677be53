import { join } from 'node:path';
import { readText } from '../files/read-text';
import { parseFile } from '../schema/parse-file';
import { writeJson } from './write-json';

/** A project that Citadel knows. */
export interface ProjectEntry {
  name: string;
  /** The project's folder. */
  dir: string;
  stateDir: string;
  /** It is served by a start that names no project. */
  registered: boolean;
  /** The bot's latest start serves it. */
  served: boolean;
}

export interface ProjectsFile {
  version: 1;
  projects: ProjectEntry[];
}

export const projectsSchema = {
  type: 'object',
  required: ['version', 'projects'],
  additionalProperties: false,
  properties: {
    version: { const: 1 },
    projects: {
      type: 'array',
      items: {
        type: 'object',
        required: ['name', 'dir', 'stateDir', 'registered', 'served'],
        additionalProperties: false,
        properties: {
          name: { type: 'string' },
          dir: { type: 'string' },
          stateDir: { type: 'string' },
          registered: { type: 'boolean' },
          served: { type: 'boolean' },
        },
      },
    },
  },
} as const;

const fileIn = (home: string) => join(home, 'projects.json');

/** The projects in `<home>/projects.json`. A missing file has none; a damaged one is an error. */
export function readProjects(home: string): ProjectEntry[] {
  const file = fileIn(home);
  const text = readText(file);
  return text === undefined ? [] : (parseFile(file, text, projectsSchema) as ProjectsFile).projects;
}

/** Replaces the list. Only the fields of `ProjectEntry` are stored. */
export function writeProjects(home: string, entries: readonly ProjectEntry[]): void {
  const projects = entries.map(({ name, dir, stateDir, registered, served }) => {
    return { name, dir, stateDir, registered, served };
  });
  writeJson(fileIn(home), { version: 1, projects } satisfies ProjectsFile, 'dir');
}
