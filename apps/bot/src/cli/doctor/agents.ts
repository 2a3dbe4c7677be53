import { join } from 'node:path';
import { some } from '@citadel/plain-text';
import { AGENTS, loadConfig, type AgentId, type Worker } from '@citadel/registry';
import { agentName } from '@citadel/spec-store';
import type { Runner } from '@citadel/worker-runner';
import { BUILTIN_CONFIG_DIR } from '../../home/home';
import { about, type Finding } from './finding';

/** A broken configuration has a finding of its own, and meanwhile the built-in workers count. */
export function workersIn(dir?: string): readonly Worker[] {
  try {
    const config = dir ? join(dir, 'config') : BUILTIN_CONFIG_DIR;
    return loadConfig({ dir: config, builtinDir: BUILTIN_CONFIG_DIR }).workers;
  } catch (error) {
    if (!dir) throw error;
    return workersIn();
  }
}

/** Each agent that a worker or its fallback names, with the ids of those workers. */
export function agentsInUse(workers: readonly Worker[]): [AgentId, string[]][] {
  const usersOf = (id: AgentId) =>
    workers.filter(({ agent, fallback }) => agent === id || fallback?.agent === id);
  return AGENTS.flatMap((agent): [AgentId, string[]][] => {
    const ids = [...new Set(usersOf(agent).map(({ id }) => id))];
    return ids.length > 0 ? [[agent, ids]] : [];
  });
}

/** The version, the login and the confinement of one agent, which `users` need. */
export function examineAgent(runner: Runner, agent: AgentId, users: string[]): Promise<Finding> {
  const { ok, problem, examine } = about(agent === 'claude' ? 'Claude' : agentName({ agent }));
  return examine(async () => {
    const { program, login, confinement } = await runner.examine(agent);
    if (agent === 'claude' && !login?.ok) {
      return problem('Not logged in. Run `citadel login`, or set ANTHROPIC_API_KEY.');
    }
    const verdicts = [program, login, confinement].flatMap((verdict) => verdict ?? []);
    const faults = verdicts.filter((verdict) => !verdict.ok).map(({ text }) => text);
    if (faults.length > 0) return problem(`${faults.join(' ')} It is needed by ${some(users, 5)}.`);
    return ok(verdicts.map(({ text }) => text.replace(/\.?$/, '.')).join(' '));
  });
}
