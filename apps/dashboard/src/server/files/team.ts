import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import {
  activeWorker,
  loadConfig,
  type Config,
  type ProjectEntry,
  type Worker,
} from '@citadel/registry';
import { agentName } from '@citadel/spec-store';
import type { ProjectView, WorkerView } from '../../api';

/** A project's workers as its files declare them. While those are broken, the last good ones. */
export class Team {
  #config?: Config;

  constructor(
    private readonly entry: ProjectEntry,
    private readonly builtinDir: string,
  ) {}

  read(): Pick<ProjectView, 'activeRole' | 'problems'> & { workers: WorkerView[] } {
    const { entry, builtinDir } = this;
    const problems: string[] = [];
    const attempt = <T>(read: () => T) => {
      try {
        return read();
      } catch (error) {
        problems.push(messageOf(error));
        return undefined;
      }
    };
    this.#config =
      attempt(() => loadConfig({ dir: join(entry.dir, 'config'), builtinDir })) ??
      this.#config ??
      attempt(() => loadConfig({ dir: builtinDir, builtinDir }));
    const active = this.#config && activeWorker(entry.stateDir, this.#config);
    if (active?.problem) problems.push(active.problem);
    const worker = active?.worker;
    const messageCount = worker ? messagesIn(join(entry.stateDir, `${worker.id}_thread.json`)) : 0;
    return {
      workers: this.#config?.workers.map(workerView) ?? [],
      activeRole: { role: worker?.id ?? '', since: active?.since, messageCount },
      problems: [...new Set(problems)],
    };
  }
}

/** The bot takes a missing or damaged file for a new thread. */
function messagesIn(threadFile: string): number {
  try {
    // `trim` also drops a byte-order mark.
    const { messageCount } = JSON.parse(readFileSync(threadFile, 'utf8').trim()) as {
      messageCount?: unknown;
    };
    return typeof messageCount === 'number' ? messageCount : 0;
  } catch {
    return 0;
  }
}

function workerView(worker: Worker): WorkerView {
  const { id, label, icon, type, agent, model, tools, log_category } = worker;
  const names = {
    engine: agentName(worker),
    fallback: worker.fallback && agentName(worker.fallback),
  };
  return { id, label, icon, type, agent, model, tools, log_category, ...names };
}
