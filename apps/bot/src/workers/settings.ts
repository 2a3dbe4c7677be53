import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside } from '@citadel/paths';
import type { Engine, Worker } from '@citadel/registry';
import type { HostTool, WorkerSettings } from '@citadel/worker-runner';
import { expandTilde, type Home } from '../home/home';
import type { Project } from '../projects/project';
import { confinementOf } from './confinement';

export const filesDir = (home: Home, project: Project): string => join(home.files, project.slug);

/** What a conversation or a job adds to a worker's entry. */
export interface Extras {
  instructions?: string[];
  hostTools?: HostTool[];
  inWorkCopy?: boolean;
}

export function engineSettings({ agent, model, effort, price }: Engine) {
  return { agent, model: model === 'default' ? undefined : model, effort, price };
}

/** A registry entry as the runner takes it, confined so that only the owner decides. */
export function workerSettings(
  home: Home,
  project: Project,
  worker: Worker,
  extras: Extras,
): WorkerSettings {
  const writes = worker.type === 'terminal';
  const focus = worker.focus_dirs.map((dir) => resolve(project.dir, expandTilde(dir)));
  const files = filesDir(home, project);
  mkdirSync(files, { recursive: true, mode: 0o700 });

  const systemPrompt = [
    worker.prompt,
    `You are "${worker.label}", a worker in the project "${project.name}".`,
    focus.length > 0 && `Focus on these folders: ${worker.focus_dirs.join(', ')}.`,
    ...(extras.instructions ?? []),
  ];
  return {
    worker: worker.id,
    cwd: project.dir,
    access: writes ? 'write' : 'read-only',
    ...engineSettings(worker),
    fallback: worker.fallback && engineSettings(worker.fallback),
    maxTurns: worker.max_turns,
    tools: worker.tools === 'all' ? 'all' : [...worker.tools],
    systemPrompt: systemPrompt.filter(Boolean).join('\n\n'),
    readDirs: [...focus.filter((dir) => !isInside(project.dir, dir)), files],
    mcpServers: writes ? worker.mcp_servers : undefined,
    hostTools: extras.hostTools,
    confinement: confinementOf(home, project, worker, extras.inWorkCopy),
  };
}
