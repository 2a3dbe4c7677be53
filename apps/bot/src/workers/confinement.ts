import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CONFIG_ENTRIES, type Worker } from '@citadel/registry';
import type { WorkerSettings } from '@citadel/worker-runner';
import { BUILTIN_CONFIG_DIR, defaultHomeDir, PACKAGE_DIR, type Home } from '../home/home';
import type { Project } from '../projects/project';

/** What the running bot loads and starts outside any sandbox. It may lie in a project. */
const PROGRAM = [
  dirname(fileURLToPath(import.meta.url)),
  join(PACKAGE_DIR, 'apps/dashboard/dist'),
  // Where Citadel is itself a dependency, its own dependencies lie beside it.
  /^.*?\/node_modules(?=\/)/.exec(PACKAGE_DIR)?.[0] ?? join(PACKAGE_DIR, 'node_modules'),
];

/**
 * Keeps a worker from everything by which it could decide in the owner's place. The sandbox also
 * stops it from renaming a folder above any of these.
 */
export function confinementOf(
  home: Home,
  project: Pick<Project, 'dir' | 'settings'> & {
    served: readonly Pick<Project, 'dir' | 'stateDir'>[];
  },
  worker: Pick<Worker, 'type'>,
  inWorkCopy = false,
): WorkerSettings['confinement'] {
  const tokens = [...new Set([home.private, join(defaultHomeDir(), 'private')])];
  const states = project.served.map(({ stateDir }) => stateDir);
  const configDirs = new Set([
    BUILTIN_CONFIG_DIR,
    ...project.served.map(({ dir }) => join(dir, 'config')),
  ]);
  const homeParts = [
    home.work,
    home.files,
    home.cache,
    home.agents,
    join(home.dir, 'projects.json'),
  ];
  return {
    denyRead: worker.type === 'terminal' ? tokens : [...tokens, ...states],
    denyWrite: [
      ...states,
      ...[...configDirs].flatMap((dir) => CONFIG_ENTRIES.map((name) => join(dir, name))),
      ...(home.dir === project.dir ? homeParts : [home.dir]),
      // From a work copy the project folder is out of reach, and the copy needs a build of its own.
      ...(inWorkCopy ? [] : PROGRAM),
    ],
    allowedHosts: [...project.settings.allowedHosts],
    localPorts: [...project.settings.localPorts],
  };
}
