import { resolve } from 'node:path';
import type { Agent, AgentStatus } from './agents/agent';
import { Agents, DEFAULT_AGENT, type AgentInfo } from './agents/agents';
import {
  canRead,
  clearLeftPlaceholders,
  probeSandbox,
  type ExecResult,
  type SandboxStatus,
} from './sandbox';
import { realPath } from './sandbox/paths';
import { Commands, type ExecOptions } from './sandbox/processes/commands';
import { Marks } from './sandbox/processes/marks';
import { scratchOf } from './sandbox/scratch';
import { COMMAND_PATH } from './sandbox/shell-setup';
import type { Env, WorkerSettings } from './settings';
import { IdlePool } from './threads/idle-pool';
import type { Thread } from './threads/thread';
import { Threads } from './threads/threads';

export interface RunnerOptions {
  /** The whole environment of the agent. Nothing is added from this process's own. */
  env: Env;
  /** The `PATH` of commands, if it has folders from which the runner itself must start nothing. */
  commandPath?: string;
  /** A private folder for the records that `endOrphans` needs. One runner uses it at a time. */
  dir?: string;
  /** How many processes may wait for a prompt. Default: 6. */
  maxIdleProcesses?: number;
  /** How long one may wait. Default: 30 minutes. */
  idleMs?: number;
  /** How long a running one may say nothing for no known reason. Default: 10 minutes. */
  silenceMs?: number;
  /** Another agent in place of Claude Code. */
  agent?: Agent;
  /** More agents, each under the id that a worker's `agent` gives. */
  agents?: Record<string, Agent>;
  /** Holds a lasting folder for each agent. Default: `~/.local/state/citadel-agents`. */
  homes?: string;
}

export interface Runner {
  /** The thread that is stored in `file`: the same object for the same path. */
  thread(file: string): Thread;
  /** Whether the agent finds a login or a key. It costs no request to the model. */
  loggedIn(agent?: string): Promise<boolean>;
  /** The agents that a worker can name. It starts no program. */
  agents(): AgentInfo[];
  /** Whether an agent is installed, logged in and can be confined. */
  examine(agent: string): Promise<AgentStatus>;
  /** Whether commands can be sandboxed on this machine. It is found out once. */
  sandbox(): Promise<SandboxStatus>;
  /** Runs a Bash command, confined as a worker's is. It never rejects, and leaves nothing running. */
  exec(command: string, options: ExecOptions): Promise<ExecResult>;
  /** Whether a worker with these settings may read `path` without asking. */
  canRead(path: string, settings: WorkerSettings): boolean;
  /** The `$TMPDIR` of the commands that run in `cwd`, which all of a writer's tools share. */
  tmpDirOf(cwd: string): string;
  /** Ends the processes that an earlier runner on `dir` left, counts them, and tidies up. */
  endOrphans(): Promise<number>;
  /** Cancels every run and command, and ends every process. Threads stay on disk. */
  close(): Promise<void>;
}

const MINUTE = 60_000;

/** Starts nothing until a thread is run or warmed. */
export function createRunner(options: RunnerOptions): Runner {
  const { commandPath } = options;
  const env = commandPath ? { ...options.env, [COMMAND_PATH]: commandPath } : options.env;
  const { maxIdleProcesses = 6, idleMs = 30 * MINUTE, silenceMs = 10 * MINUTE } = options;
  const marks = new Marks(options.dir && resolve(options.dir));
  let probed: Promise<SandboxStatus> | undefined;
  const sandbox = () => (probed ??= probeSandbox(env));
  const added = { ...options.agents, ...(options.agent && { [DEFAULT_AGENT]: options.agent }) };
  const agents = new Agents(env, added, options.homes);
  const pool = new IdlePool({ maxIdleProcesses, idleMs });
  const commands = new Commands({ env, marks, sandbox });
  const threads = new Threads({ agents, env, marks, silenceMs, sandbox }, pool);

  return {
    sandbox,
    loggedIn: async (id) => agents.get(id).loggedIn(),
    agents: () => agents.list(),
    examine: async (id) => agents.examine(id, sandbox),
    exec: (command, how) => commands.exec(command, agents.hidingLogins(how)),
    canRead: (path, settings) => canRead(path, agents.hidingLogins(settings), env),
    tmpDirOf: (cwd) => scratchOf(realPath(cwd), env).tmp,
    thread: (file) => threads.get(resolve(file)),

    async endOrphans() {
      const ended = await marks.endOrphans(() => agents.beforeEnd());
      if (marks.dir) clearLeftPlaceholders(marks.dir);
      return ended;
    },

    async close() {
      await Promise.all([commands.close(), threads.close()]);
    },
  };
}
